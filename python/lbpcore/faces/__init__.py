"""From a photo to an aligned face: detectors, landmarks and the warp."""

from lbpcore.faces.alignment import COMPONENTS, EYES, SIDE, align, detect
from lbpcore.faces.detection.centerface import CenterFaceDetector
from lbpcore.faces.detection.classic import CascadeDetector, HogDetector
from lbpcore.faces.detection.face import Detector, Face
from lbpcore.faces.detection.yunet import YuNetDetector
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
    "YuNetDetector",
    "align",
    "detect",
]
