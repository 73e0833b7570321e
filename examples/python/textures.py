"""Tells brick, grass and gravel apart at angles that training never saw. It needs scikit-image and Matplotlib."""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import rotate
from skimage import data
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lbpcore import LBPTransformer, Pattern

rng = np.random.default_rng(0)
photos = [data.brick(), data.grass(), data.gravel()]


def samples(columns: slice, max_angle: float) -> tuple[list[np.ndarray], list[int]]:
    """200 crops of 48x48 from those columns of each photo, turned at random."""
    crops, labels = [], []
    for label, photo in enumerate(photos):
        half = photo[:, columns]
        for y, x in rng.integers(0, np.subtract(half.shape, 72), (200, 2)):
            turned = rotate(half[y : y + 72, x : x + 72], rng.uniform(0, max_angle), reshape=False)
            crops.append(turned[12:60, 12:60])
            labels.append(label)
    return crops, labels


train, test = samples(slice(0, 256), max_angle=0), samples(slice(256, 512), max_angle=360)
for variant, mapping in (("lbp", "uniform"), ("lbp", "rotation_uniform"), ("clbp", "rotation_uniform")):
    rings = [Pattern.circular(8 * radius, radius, mapping=mapping) for radius in (1, 2, 3)]
    features = LBPTransformer(rings, grid=None, normalize="sqrt", border="valid", variant=variant)
    model = make_pipeline(features, StandardScaler(), LogisticRegression()).fit(*train)
    print(f"{variant}, {mapping}: {model.score(*test):.1%}")

figure, shown = Figure((9, 1.4), layout="constrained"), test[0][::67]
for axes, crop, label in zip(figure.subplots(1, len(shown)), shown, model.predict(shown), strict=True):
    axes.imshow(crop, "gray")
    axes.set(title=["brick", "grass", "gravel"][label], xticks=[], yticks=[])
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "textures.png", dpi=80)
