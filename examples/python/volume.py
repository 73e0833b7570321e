"""Describes the regions of a volume whose fibres run in different directions. It needs Matplotlib."""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from lbpcore import KMeans, Pattern, lbp_top

rng, shape, spacing = np.random.default_rng(0), (48, 128, 128), np.array([2.0, 1, 1])

# There are 30 regions. The fibres of each run along one axis, and all have the same grey levels.
places = np.indices(shape).reshape(3, -1).T * spacing
regions = KDTree(rng.choice(places, 30)).query(places)[1].reshape(shape)
directions = np.arange(30) % 3
fibres = [gaussian_filter(rng.normal(size=shape), (1.5 + 5 * along) / spacing) for along in np.eye(3)]
volume = np.choose(directions[regions], [each / each.std() for each in fibres])

ring = Pattern.circular(8, 2, mapping="uniform")
histograms = lbp_top(volume, ring, labels=regions, spacing=spacing, normalize="sqrt")  # (30 regions, 3 planes, 59 bins)
groups = KMeans(3, n_init=5, random_state=0).fit_predict(histograms.reshape(30, -1))
agreement = np.mean(np.equal.outer(groups, groups) == np.equal.outer(directions, directions))
print(f"{agreement:.1%} of the pairs of regions are grouped rightly")

figure = Figure((9, 3.2), layout="constrained")
pictures = {
    "A slice": (volume, "gray"),
    "Its regions": (regions, "tab20"),
    "Grouped by texture": (groups[regions], "viridis"),
}
for axes, (title, (voxels, colours)) in zip(figure.subplots(1, 3), pictures.items(), strict=True):
    axes.imshow(voxels[24], colours, interpolation="nearest")
    axes.set(title=title, xticks=[], yticks=[])
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "volume.png", dpi=70)
