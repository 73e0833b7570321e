"""`lbpcore info` and `lbpcore demo`."""

from pathlib import Path

import click

from lbpcore import _core, _runtime
from lbpcore.cli import options
from lbpcore.cli.reporting import announce, on_terminal


@click.command()
@click.option("--cmake-dir", is_flag=True, help="Show only the folder of the C++ library's CMake package.")
@options.as_json
def info(cmake_dir: bool, as_json: bool) -> None:
    """Show the version, instruction set and threads in use."""
    if cmake_dir:
        folder = str(Path(_core.__file__).with_name("lib") / "cmake" / "lbpcore")
        announce({"cmake_dir": folder}, as_json, folder)
        return
    facts = _runtime.info()
    announce(facts, as_json, *(f"{name}: {value}" for name, value in facts.items()))


@click.command()
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-demo", help="The folder for demo.png.")
@options.common
def demo(output: Path, threads: int | None, force: bool, as_json: bool) -> None:
    """Code a bundled portrait under a random key, recover the key, and run all three inverters."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments.demo import run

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
