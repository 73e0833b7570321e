"""`lbpcore demo`."""

from pathlib import Path

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce, on_terminal
from lbpcore.experiments.demo import run
from lbpcore.workflows.outputs import check_writable


@click.command()
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-demo", help="The folder for demo.png.")
@options.common
def demo(output: Path, threads: int | None, force: bool, as_json: bool) -> None:
    """Code a bundled portrait under a random key, recover the key, and run the inverters of codes and of histograms."""
    check_writable(output / "demo.png", force)
    result = run(output / "demo.png", threads, on_terminal())

    def listed(scores: dict[str, float]) -> str:
        return ", ".join(f"{name} {score:.1f} dB" for name, score in scores.items())

    announce(
        result,
        as_json,
        f"The key:                  {result['key']}",
        f"Recovered from one glyph: {result['recovered_key']}",
        f"PSNR on {result['test_crops']} unseen crops: {listed(result['crops'])}.",
        f"The dictionary trained on other crops of this one face, so it scores higher than on new people. "
        f"Without the key it scores {result['wrong_key_psnr']:.1f} dB.",
        f"PSNR on the whole portrait: {listed(result['portrait'])}.",
        *([f"Left out: {result['left_out']}"] if result["left_out"] else []),
        f"Picture: {result['picture']}",
    )
