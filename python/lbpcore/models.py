"""Saving and loading fitted models and galleries."""

from typing import TypeAlias, get_args

from sklearn.utils.validation import check_is_fitted

from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.inversion.templates import TemplateInverter
from lbpcore.learning.kmeans import KMeans
from lbpcore.learning.ksvd import KSVD
from lbpcore.storage.files import FilePath
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.model_file import read_model_file, write_model_file
from lbpcore.storage.model_state import load_model, state_of
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery import Gallery
from lbpcore.verification.lbp_faces import LBPFaces

Model: TypeAlias = CoupledDictionary | FaceVerifier | KMeans | KSVD | LBPFaces | TemplateInverter

_KINDS: dict[str, type[Model]] = {kind.__name__: kind for kind in get_args(Model)}


def save(model: Model | Gallery, path: FilePath, *, key: Key | None = None) -> None:
    """Write a fitted model as a safetensors file. An earlier file is replaced only once the new one is whole.

    With a `key` from `keygen`, the file is sealed. For a gallery, this is `Gallery.save`.
    """
    if isinstance(model, Gallery):
        model.save(path, key=key)
        return
    kind = type(model).__name__
    if _KINDS.get(kind) is not type(model):
        raise TypeError(f"model must be one of {', '.join(_KINDS)}, Gallery, not {kind}; the call is save(model, path)")
    check_is_fitted(model)
    write_model_file(path, kind, *state_of(model), key=optional_key(key))


def load(path: FilePath, *, key: Key | None = None) -> Model | Gallery:
    """Read what `save` wrote. A damaged file, a newer lbpcore's, or a sealed one without its key is a ValueError."""
    contents = read_model_file(path, secret := optional_key(key))
    if contents[0] == Gallery.__name__:
        return Gallery._of_file(path, contents, None, secret)
    return load_model(path, _KINDS.values(), "a model that this lbpcore knows; upgrade it", contents)
