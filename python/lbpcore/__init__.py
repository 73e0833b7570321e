"""Fast, exact Local Binary Patterns, OMP, K-SVD and k-means; LBP inversion and face verification."""

from importlib import import_module
from typing import TYPE_CHECKING

from lbpcore._core import __version__
from lbpcore._runtime import info
from lbpcore.descriptors.codes import lbp, local_variance
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.orthogonal_planes import lbp_top
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.windows import lbp_windows
from lbpcore.distances import Neighbors, nearest_neighbors, pairwise_distances
from lbpcore.inversion.methods import invert
from lbpcore.inversion.ordering import recover_pattern

if TYPE_CHECKING:
    from lbpcore import compat, faces, metrics, privacy, video
    from lbpcore.descriptors.transformer import LBPTransformer
    from lbpcore.inversion.coupled import CoupledDictionary
    from lbpcore.inversion.histograms import invert_histograms
    from lbpcore.inversion.templates import TemplateInverter
    from lbpcore.io.features import load_features
    from lbpcore.learning.kmeans import KMeans
    from lbpcore.learning.ksvd import KSVD
    from lbpcore.learning.pursuit import omp
    from lbpcore.models import load, save
    from lbpcore.privacy import Rectangle, deappear, keygen, reappear, reappear_file
    from lbpcore.storage.checkpoint import Checkpoint
    from lbpcore.verification.decision import Decision
    from lbpcore.verification.face_verifier import FaceVerifier
    from lbpcore.verification.gallery import Gallery, Match
    from lbpcore.verification.grouping import group_faces
    from lbpcore.verification.lbp_faces import LBPFaces
    from lbpcore.video import deappear_video

__all__ = [
    "KSVD",
    "Checkpoint",
    "CoupledDictionary",
    "Decision",
    "FaceVerifier",
    "Gallery",
    "KMeans",
    "LBPFaces",
    "LBPTransformer",
    "Match",
    "Neighbors",
    "Pattern",
    "Rectangle",
    "TemplateInverter",
    "__version__",
    "compat",
    "deappear",
    "deappear_video",
    "faces",
    "group_faces",
    "info",
    "invert",
    "invert_histograms",
    "keygen",
    "lbp",
    "lbp_histograms",
    "lbp_top",
    "lbp_windows",
    "load",
    "load_features",
    "local_variance",
    "metrics",
    "nearest_neighbors",
    "omp",
    "pairwise_distances",
    "privacy",
    "reappear",
    "reappear_file",
    "recover_pattern",
    "save",
    "video",
]

# These need other packages, which are slow to import, so they load on first use.
_HOMES = {
    "Checkpoint": "storage.checkpoint",
    "CoupledDictionary": "inversion.coupled",
    "Decision": "verification.decision",
    "Match": "verification.gallery",
    "Rectangle": "privacy",
    "FaceVerifier": "verification.face_verifier",
    "Gallery": "verification.gallery",
    "KMeans": "learning.kmeans",
    "LBPFaces": "verification.lbp_faces",
    "faces": "faces",
    "KSVD": "learning.ksvd",
    "LBPTransformer": "descriptors.transformer",
    "compat": "compat",
    "deappear": "privacy",
    "group_faces": "verification.grouping",
    "invert_histograms": "inversion.histograms",
    "keygen": "privacy",
    "load_features": "io.features",
    "TemplateInverter": "inversion.templates",
    "load": "models",
    "metrics": "metrics",
    "omp": "learning.pursuit",
    "privacy": "privacy",
    "reappear": "privacy",
    "reappear_file": "privacy",
    "save": "models",
    "deappear_video": "video",
    "video": "video",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lbpcore' has no attribute {name!r}")
        module = import_module(f"lbpcore.{_HOMES[name]}")
        globals()[name] = module if _HOMES[name] == name else getattr(module, name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
