"""Saving and loading fitted models and galleries."""

from typing import TypeAlias, get_args

from sklearn.utils.validation import check_is_fitted

from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.learning.kmeans import KMeans
from lbpcore.learning.ksvd import KSVD
from lbpcore.storage.files import FilePath
from lbpcore.storage.model_file import read_model_file, write_model_file
from lbpcore.storage.model_state import load_model, state_of
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery import Gallery
from lbpcore.verification.lbp_faces import LBPFaces

Model: TypeAlias = CoupledDictionary | FaceVerifier | KMeans | KSVD | LBPFaces

_KINDS: dict[str, type[Model]] = {kind.__name__: kind for kind in get_args(Model)}


def save(model: Model | Gallery, path: FilePath) -> None:
    """Write a fitted model as a safetensors file. An earlier file is replaced only once the new one is whole.

    For a gallery, this is `Gallery.save`.
    """
    if isinstance(model, Gallery):
        model.save(path)
        return
    kind = type(model).__name__
    if _KINDS.get(kind) is not type(model):
        raise TypeError(f"model must be one of {', '.join(_KINDS)}, Gallery, not {kind}; the call is save(model, path)")
    check_is_fitted(model)
    write_model_file(path, kind, *state_of(model))


def load(path: FilePath) -> Model | Gallery:
    """Read what `save` wrote. A damaged file, or one from a newer lbpcore, is a ValueError."""
    contents = read_model_file(path)
    if contents[0] == Gallery.__name__:
        return Gallery._of_file(path, contents, None)
    return load_model(path, _KINDS.values(), "a model that this lbpcore knows; upgrade it", contents)
