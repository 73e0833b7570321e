"""Prints a Markdown table of lbpcore's speed beside its peers', and lists the required figures that are missed."""

import argparse
import tempfile
from pathlib import Path

import lbpcore
from benchmarks import data, ksvd, lbp, pursuit, small
from benchmarks.harness import configure

SUITES = {"lbp": lbp.rows, "omp": pursuit.rows, "ksvd": ksvd.rows, "small": small.rows}


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    machine = lbpcore.info()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--lfw", type=Path, help="take faces from LFW, not from the bundled portrait")
    parser.add_argument("--threads", type=int, default=machine["threads"], help="for lbpcore and its peers alike")
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES))
    options = parser.parse_args()
    configure(options.threads, str(machine["simd"]))

    print(f"lbpcore {machine['version']}, {machine['simd']}, {options.threads} threads\n")
    print("| Work | Peer | Its time | lbpcore | Speed-up | Required | Check |\n|---|---|---|---|---|---|---|")
    missed = []
    libraries: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        faces = Path(folder) / "faces.npy"
        data.write_faces(faces, options.lfw)
        for row in (row for name in options.only for row in SUITES[name](faces)):
            times = f"{_duration(row.theirs.seconds)} | {_duration(row.ours.seconds)}"
            ratios = f"{row.speed_up:.3g}x | {row.required:.3g}x"
            print(f"| {row.work} | {row.peer} | {times} | {ratios} | {row.note} |", flush=True)
            libraries |= row.theirs.libraries
            if row.speed_up < row.required:
                missed.append(row.work)
    print("", *(f"BLAS: {library}" for library in sorted(libraries)), *(f"Missed: {work}" for work in missed), sep="\n")


if __name__ == "__main__":
    main()
