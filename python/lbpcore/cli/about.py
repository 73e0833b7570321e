"""`lbpcore info` and `lbpcore demo`."""

from pathlib import Path

import click

from lbpcore import _runtime
from lbpcore.cli import options
from lbpcore.cli.reporting import announce, on_terminal


@click.command()
@options.as_json
def info(as_json: bool) -> None:
    """Show the version, instruction set and threads in use."""
    facts = _runtime.info()
    announce(facts, as_json, *(f"{name}: {value}" for name, value in facts.items()))


@click.command()
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-demo", help="The folder for demo.png.")
@options.common
def demo(output: Path, threads: int | None, force: bool, as_json: bool) -> None:
    """Train on crops of a bundled portrait, and invert unseen ones."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments.demo import run

    check_writable(output / "demo.png", force)
    result = run(output / "demo.png", threads, on_terminal())
    announce(
        result,
        as_json,
        f"Trained on {result['train_crops']:,} crops of the portrait, and inverted {result['test_crops']} unseen ones.",
        f"PSNR: {result['psnr']:.1f} dB with the right key, {result['wrong_key_psnr']:.1f} dB with a wrong one.",
        "These crops all show one face, so they score higher than new people would.",
        f"Picture: {result['picture']}",
    )
