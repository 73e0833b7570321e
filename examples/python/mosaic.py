"""Segments a mosaic of textures with no labels, by clustering the histogram around each pixel.

It needs scikit-image and Matplotlib.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment
from skimage import data
from sklearn.metrics import confusion_matrix

from lbpcore import KMeans, Pattern, lbp_windows

rows, columns = np.indices((384, 384))
truth = np.where(np.hypot(rows - 192, columns - 192) < 110, 2, columns > 192 + 40 * np.sin(rows / 50))
photos = [photo[:384, :384].astype(float) for photo in (data.grass(), data.gravel(), data.brick())]
mosaic = np.choose(truth, [(photo - photo.mean()) / photo.std() for photo in photos])  # Brightness gives no hint.

rings = [Pattern.circular(8 * radius, radius, mapping="rotation_uniform") for radius in (1, 2)]
histograms = lbp_windows(mosaic, rings, window=41, variant="ltp", normalize="sqrt")
samples = histograms.reshape(mosaic.size, -1)
found = KMeans(3, n_init=5, random_state=0).fit(samples[::37]).predict(samples).reshape(mosaic.shape)

# Clusters are numbered at random, so each takes the number of the texture that it fits best.
found = linear_sum_assignment(confusion_matrix(found.ravel(), truth.ravel()), maximize=True)[1][found]
print(f"{np.mean(found == truth):.1%} of the pixels are right")

figure = Figure((9, 3.2), layout="constrained")
for axes, (title, image) in zip(
    figure.subplots(1, 3), {"Mosaic": mosaic, "Truth": truth, "Found": found}.items(), strict=True
):
    axes.imshow(image, "gray" if image is mosaic else "viridis", interpolation="nearest")
    axes.set(title=title, xticks=[], yticks=[])
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "mosaic.png", dpi=70)
