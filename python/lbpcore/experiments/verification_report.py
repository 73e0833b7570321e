"""The verification experiment's tables and figures."""

from pathlib import Path
from typing import Any

from lbpcore.experiments.results import new_figure, table, write_figure

PICTURES = ("figure4.png", "figure6.png")

# Each method's name, and the paper's accuracy on View 2.
_METHODS = {
    "pair_trained": ("FaceVerifier, pair-trained", ""),
    "label_free": ("FaceVerifier, label-free", ""),
    "lbp_faces": ("LBP-Faces", ""),
    "lbp_faces_unwhitened": ("LBP-Faces, not whitened, as in the paper", "72.3%"),
    "lbp_faces_illumination": ("LBP-Faces, illumination normalised", ""),
    "lbp_faces_weighted": ("LBP-Faces, learned weights", ""),
    "lbp_faces_poses": ("LBP-Faces, centroids for each of three poses", ""),
    "lbp": ("Plain LBP", "71.4%"),
    "lbp_centred": ("Plain LBP, less the mean histogram", ""),
    "eigenfaces": ("Eigenfaces", "60.0%"),
}


def _grid(corner: str, rows: dict[str, dict[str, Any]]) -> list[str]:
    cells = ([name, *(f"{cell['accuracy']:.1%}" for cell in row.values())] for name, row in rows.items())
    return table([corner, *next(iter(rows.values()))], cells)


def report(results: dict[str, Any]) -> str:
    """The tables, as Markdown."""
    source = "all images, as in the paper" if results["cluster_all"] else "the training pairs' images"
    lines = [
        "# Verification on LFW",
        "",
        f"Of {results['images']:,} images, {results['undetected']:,} had no detected face and took the central box.",
        f"Clusters come from {source}.",
        "",
        "| Method | View 1 | View 2 | View 2 AUC | The paper |",
        "|---|---|---|---|---|",
    ]
    for key, (name, paper) in _METHODS.items():
        one, two = results["view1"][key], results["view2"][key]
        accuracy = f"{two['accuracy']:.1%} ± {100 * two['standard_error']:.1f}"
        lines.append(f"| {name} | {one['accuracy']:.1%} | {accuracy} | {two['auc']:.3f} | {paper} |")
    lines += ["", "## Table 1: starts and distances, on View 1", "", *_grid("Start", results["table1"])]
    lines += ["", "## Figure 4: the number of clusters, on View 1", "", *_grid("Distance", results["figure4"])]
    return "\n".join(lines)


def draw(results: dict[str, Any], folder: Path) -> None:
    clusters, curves = new_figure(), new_figure()
    axes = clusters.add_subplot(xlabel="Clusters for each component", ylabel="Accuracy on View 1")
    for metric, row in results["figure4"].items():
        axes.semilogx(list(map(int, row)), [cell["accuracy"] for cell in row.values()], "o-", base=2, label=metric)
    axes.axhline(results["view1"]["lbp"]["accuracy"], color="grey", linestyle="--", label="Plain LBP")

    axes = curves.add_subplot(
        xlabel="False-accept rate", ylabel="Verification rate on View 2", xlim=(0, 1), ylim=(0, 1)
    )
    for key in ("pair_trained", "label_free", "lbp_faces", "lbp_faces_unwhitened", "lbp", "eigenfaces"):
        method = results["view2"][key]
        axes.plot(method["roc"]["far"], method["roc"]["vr"], label=f"{_METHODS[key][0]} ({method['accuracy']:.1%})")

    for name, figure in zip(PICTURES, (clusters, curves), strict=True):
        write_figure(folder / name, figure)
