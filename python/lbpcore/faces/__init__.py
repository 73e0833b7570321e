"""From a photo to an aligned face: detectors, landmarks and the warp."""

from lbpcore.faces.alignment import COMPONENTS, EYES, SIDE, align, detect
from lbpcore.faces.detection.centerface import CenterFaceDetector
from lbpcore.faces.detection.detectors import CascadeDetector, Detector, Face, HogDetector
from lbpcore.faces.landmarks import LANDMARKS

__all__ = [
    "COMPONENTS",
    "EYES",
    "LANDMARKS",
    "SIDE",
    "CascadeDetector",
    "CenterFaceDetector",
    "Detector",
    "Face",
    "HogDetector",
    "align",
    "detect",
]
