"""Prints a Markdown table of lbpcore's speed beside its peers', and lists the required figures that are missed."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import lbpcore
from benchmarks import (
    circular,
    data,
    distances,
    faces,
    histograms,
    inversion,
    kmeans,
    ksvd,
    lbp,
    lbph_files,
    pursuit,
    small,
    textures,
    video,
)
from benchmarks.harness import Row, configure, duration
from benchmarks.sweep import clustering, coding, commands, cpp, images, neighbours, race, scores

SUITES: dict[str, Callable[[Path], Iterator[Row]]] = {
    "lbp": lbp.rows,
    "circular": circular.rows,
    "histograms": histograms.rows,
    "textures": textures.rows,
    "lbph-files": lbph_files.rows,
    "distances": distances.rows,
    "omp": pursuit.rows,
    "ksvd": ksvd.rows,
    "kmeans": kmeans.rows,
    "inversion": inversion.rows,
    "faces": faces.rows,
    "video": video.rows,
    "small": small.rows,
    **{
        f"sweep-{module.__name__.split('.')[-1]}": partial(race.rows, module.cases)
        for module in (images, neighbours, coding, clustering, scores)
    },
    "sweep-commands": commands.rows,
    "sweep-cpp": cpp.rows,
}


def main() -> None:
    machine = lbpcore.info()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--lfw", type=Path, help="take faces from LFW, not from the bundled portrait")
    parser.add_argument("--threads", type=int, default=machine["threads"], help="for lbpcore and its peers alike")
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--match", default="", metavar="REGEX", help="run only these rows of a sweep")
    options = parser.parse_args()
    configure(options.threads, str(machine["simd"]), options.match)

    print(f"lbpcore {machine['version']}, {machine['simd']}, {options.threads} threads")
    missed = []
    libraries: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Path(folder) / "faces.npy"
        data.write_faces(inputs, options.lfw)
        for name in options.only:
            print(f"\n{name}\n\n| Work | Peer | Its time | lbpcore | Speed-up | Goal | Notes |\n{'|---' * 7}|")
            for row in SUITES[name](inputs):
                times = f"{duration(row.theirs.seconds)} | {duration(row.ours.seconds)}"
                ratios = f"{row.speed_up:.3g}x | {row.required:.3g}x"
                if not row.peer:
                    times, ratios = f"| {duration(row.ours.seconds)}", "|"
                print(f"| {row.work} | {row.peer} | {times} | {ratios} | {row.note} |", flush=True)
                libraries |= row.theirs.libraries
                if row.speed_up < row.required:
                    missed.append(row.work)
    print("", *(f"BLAS: {library}" for library in sorted(libraries)), *(f"Missed: {work}" for work in missed), sep="\n")


if __name__ == "__main__":
    main()
