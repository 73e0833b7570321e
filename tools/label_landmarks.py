"""Labels LFW's images with `lbpcore.faces.LANDMARKS`, by MediaPipe's face mesh (Apache-2.0). Run `make landmarker`.

MediaPipe needs an older NumPy than lbpcore does, so this runs in an environment of its own, and imports no lbpcore.
"""

import argparse
import importlib
from pathlib import Path

import numpy as np
from PIL import Image

# The mesh's index for each landmark.
_POINTS = [33, 133, 362, 263, 2, 61, 291, 70, 300, 105, 334, 107, 336, 159, 386, 145, 374, 64, 294, 205, 425]
_POINTS += [234, 454, 58, 288, 150, 379, 54, 284, 168, 4, 0, 13, 14, 17, 152, 10]
_MARGIN = 30  # Cutting this off leaves few faces but the central one.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    parser.add_argument("output", type=Path, help="an .npz file")
    options = parser.parse_args()
    mesh = importlib.import_module("mediapipe").solutions.face_mesh.FaceMesh(
        static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3
    )
    labels = {}
    for path in sorted(options.lfw.rglob("*.jpg")):
        middle = np.ascontiguousarray(np.asarray(Image.open(path).convert("RGB"))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
        if found := mesh.process(middle).multi_face_landmarks:
            shares = np.array([(found[0].landmark[index].x, found[0].landmark[index].y) for index in _POINTS])
            labels[path.name] = shares * len(middle) + _MARGIN - 0.5
    np.savez(options.output, names=list(labels), points=np.array(list(labels.values()), np.float32))


if __name__ == "__main__":
    main()
