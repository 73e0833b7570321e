"""The inversion experiment's tables and figures."""

from pathlib import Path
from typing import Any

from lbpcore.experiments.inversion import FARS, Sheets
from lbpcore.experiments.pictures import sheet
from lbpcore.experiments.results import RESULT_FILES, new_figure, table, write_figure
from lbpcore.images.writing import write_png

FIGURE = "figure5.png"
OUTPUTS = (*RESULT_FILES, "faces.png", "keys.png", "sparsity.png", "templates.png", FIGURE)

_RATES = [*(f"VR at {far:.1%} FAR" for far in FARS), "EER", "Rank 1", "AUC"]


def _rates(row: dict[str, Any]) -> list[str]:
    rates = [*row["vr"].values(), row["eer"], row["rank1"]]
    return [*("too few pairs" if rate is None else f"{rate:.3f}" for rate in rates), f"{row['auc']:.4f}"]


def _fidelity(row: dict[str, Any]) -> list[str]:
    return [f"{row['psnr']:.2f}", f"{row['ssim']:.3f}"]


def report(results: dict[str, Any]) -> str:
    """The tables, as Markdown."""
    size, mean_face = "{0}x{0}".format(results["size"]), results["mean_face"]
    by_size = [(f"{side}x{side}", name, row) for side, rows in results["sizes"].items() for name, row in rows.items()]
    by_key = [(name, row) for name, rows in results["table3"].items() for row in rows]
    recovered = ", ".join(f"{share:.2%} for {window}" for window, share in results["keys_recovered"].items())
    sections = {
        "Fidelity": table(
            ["Size", "Inverter", "PSNR (dB)", "SSIM", "Code bits reproduced"],
            ([side, name, *_fidelity(row), f"{row['bits']:.2%}"] for side, name, row in by_size if "psnr" in row),
        ),
        f"Table 1: the dictionary at {size}, with the right key and seven wrong ones": table(
            ["Ordering", "PSNR (dB)", "SSIM", "The paper (FRGC, 32x32, 3x3)"],
            ([row["key"], *_fidelity(row), f"{row['paper_psnr']:.2f}"] for row in results["table1"]),
        ),
        "Sparsity": table(
            ["Atoms for each glyph", "PSNR (dB)", "SSIM"],
            ([str(row["n_nonzero"]), *_fidelity(row)] for row in results["sparsity"]),
        ),
        "Table 2: the cosine of pixels, against other photos' originals": table(
            ["Size", "Query", *_RATES], ([side, name, *_rates(row)] for side, name, row in by_size)
        ),
        f"Table 3: the same at {size}, under wrong keys": table(
            ["Inverter", "Ordering", "PSNR (dB)", "SSIM", *_RATES],
            ([name, row["key"], *_fidelity(row), *_rates(row)] for name, row in by_key),
        ),
        "Templates: from OpenCV's default LBPH histograms, at {0}x{0}".format(max(map(int, results["sizes"]))): table(
            ["Inverter", "PSNR (dB)", "SSIM"], ([name, *_fidelity(row)] for name, row in results["templates"].items())
        ),
    }
    if last := results.get("table4"):
        title = "Table 4: a modern matcher, on {images:,} photos of {people:,} people at {size}x{size}".format(**last)
        sections[title] = table(
            ["Query", "AUC of pixels", *_RATES],
            ([name, f"{last['naive'][name]['auc']:.4f}", *_rates(row)] for name, row in last["matcher"].items()),
        )
    lines = [
        "# Inversion",
        "",
        f"The dictionary trained on {results['train_images']:,} faces. Every inverter is scored on "
        f"{results['test_images']:,} faces of other people (the {results['split']} split).",
        f"At {size}, the mean face scores {mean_face['psnr']:.2f} dB and {mean_face['ssim']:.3f} SSIM.",
        f"The ordering was recovered from one glyph under a random key in {recovered}.",
        *(f"Left out: {reason}" for reason in results["left_out"]),
    ]
    return "\n".join(lines + [line for title, rows in sections.items() for line in ("", f"## {title}", "", *rows)])


def draw_sheets(sheets: Sheets, folder: Path) -> None:
    for name, rows in sheets.items():
        write_png(folder / f"{name}.png", sheet(rows))


def draw_curves(results: dict[str, Any], folder: Path) -> None:
    """The paper's Figure 5, with a panel of wrong keys for each inverter."""
    panels = {"(a) Pixels, {0}x{0}".format(results["size"]): results["sizes"][str(results["size"])]}
    panels |= {f"(b) Wrong keys: {name}": {row["key"]: row for row in rows} for name, rows in results["table3"].items()}
    if last := results.get("table4"):
        panels["(c) A modern matcher, {0}x{0}".format(last["size"])] = last["matcher"]
    figure = new_figure(4 * len(panels), 4.2)
    for place, (title, curves) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(
            1, len(panels), place, title=title, xlabel="False-accept rate", xlim=(0, 1), ylim=(0, 1)
        )
        for name, row in curves.items():
            axes.plot(row["roc"]["far"], row["roc"]["vr"], label=f"{name} ({row['auc']:.3f})")
    figure.axes[0].set_ylabel("Verification rate")
    write_figure(folder / FIGURE, figure)
