"""`deappear` and `reappear`."""

from os import PathLike
from typing import NamedTuple, get_args

from numpy.typing import ArrayLike

from lbpcore._arguments import Array, whole_number
from lbpcore.images.picture import Picture
from lbpcore.images.reading import MAX_FILE_BYTES, Contents, Photo, file_contents, name_of, read_picture
from lbpcore.images.writing import check_fits_png, encode_png
from lbpcore.inversion.inverter import Inverter, Method, Model, load_inverter
from lbpcore.privacy import glyph, sealed
from lbpcore.privacy.boxes import Rectangle, apart, rectangles
from lbpcore.privacy.envelope import Envelope, Scheme, attach, detach, new_salt, read_visible
from lbpcore.privacy.keys import Key, key_bytes
from lbpcore.privacy.search import find_faces
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import damage_named


class Hidden(NamedTuple):
    png: bytes
    visible: Picture
    """What the file shows."""
    covered: list[Rectangle]


def deappear(
    photo: Photo,
    key: Key,
    boxes: ArrayLike | None = None,
    scheme: Scheme = "sealed",
    *,
    detector_model: FilePath | None = None,
    radius: int = 1,
    per_face: bool = False,
    size: int | None = None,
    n_threads: int | None = None,
) -> bytes:
    """Hide the faces in a photo, and return a PNG file's contents. A photo without a face is a ValueError.

    The result is upright, and has nothing of the original's metadata but its colour space.

    Parameters
    ----------
    photo : path, a file's contents, Pillow image, or array of uint8 or uint16
    key : bytes from `keygen`, or the path of a key file
    boxes : (x, y, width, height) for each, optional
        Exactly these are covered, and no face is searched for. To add to the faces, or to choose among them, start
        from `lbpcore.privacy.find_faces(photo)`.
    scheme : {"sealed", "glyph"}
        "sealed" paints each box grey, and stores its pixels encrypted. "glyph" is the paper's scheme, for study: it
        paints each face's LBP codes. **Anyone can undo it without the key**, and recognise the person.
    detector_model : path, optional
        A CenterFace ONNX file, to search with as well.
    radius, per_face, size
        For "glyph": 1 or 2 for 3x3 or 5x5 codes; whether each face has an ordering of its own; and a side to shrink
        each face to first, as a `CoupledDictionary` needs.

    Examples
    --------
    >>> from lbpcore import keygen
    >>> key, photo = keygen(), np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
    >>> np.array_equal(reappear(deappear(photo, key, [(1, 1, 3, 2)]), key), photo)
    True
    """
    secret, settings = key_bytes(key), glyph_settings(scheme, radius, per_face, size)
    if boxes is not None and detector_model is not None:
        raise ValueError("with boxes no face is searched for, so detector_model has no use; pass it to find_faces")
    picture = read_original(photo)
    if boxes is None and not (boxes := find_faces(picture, detector_model=detector_model, n_threads=n_threads)):
        raise ValueError(f"no face was found in {name_of(photo)}")
    return hide(picture, secret, rectangles(boxes, picture.pixels.shape), settings).png


def read_original(photo: Photo) -> Picture:
    """The picture to hide faces in. One that `reappear` could not give back whole is refused."""
    picture = read_picture(photo)
    if picture.loss:
        raise ValueError(f"{name_of(photo)} {picture.loss}")
    check_fits_png(name_of(photo), picture)
    return picture


def glyph_settings(scheme: Scheme, radius: int, per_face: bool, size: int | None) -> glyph.Settings | None:
    """None stands for the sealed scheme."""
    if scheme not in get_args(Scheme):
        raise ValueError(f"scheme={scheme!r} must be one of 'sealed', 'glyph'")
    side = 0 if size is None else whole_number("size", size, least=1, most=4096)
    settings = glyph.Settings(whole_number("radius", radius, least=1, most=2), bool(per_face), side)
    if scheme == "sealed" and settings != (1, False, 0):
        raise ValueError("a radius, a size and an ordering for each face belong to the glyph scheme")
    return settings if scheme == "glyph" else None


def hide(picture: Picture, key: bytes, boxes: list[Rectangle], settings: glyph.Settings | None) -> Hidden:
    """`deappear` on what `read_original` gave."""
    if not boxes:
        raise ValueError("there is no box to cover")
    salt = new_salt()
    if settings:
        boxes = apart(boxes)
    visible, contents = glyph.cover(picture, boxes, key, salt, settings) if settings else sealed.cover(picture, boxes)
    envelope = Envelope("glyph" if settings else "sealed", boxes, contents, salt)
    png = attach(encode_png(visible), visible.pixels, envelope, key)
    if len(png) > MAX_FILE_BYTES:
        raise ValueError(f"the result would be larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return Hidden(png, visible, boxes)


def reappear(
    png: bytes | FilePath,
    key: Key,
    *,
    method: Method | None = None,
    model: "Model | None" = None,
    n_threads: int | None = None,
) -> Array:
    """The photo that `deappear` hid faces in, from its file or that file's contents.

    A sealed photo comes back exactly. A wrong key, edited pixels and a damaged or missing payload are each a
    ValueError. `method` and `model` choose the glyph scheme's inverter, as in `invert`.
    """
    return restore(png, key_bytes(key), load_inverter(method, model, n_threads=n_threads))[0].array


def restore(png: Contents | FilePath, key: bytes, inverter: Inverter) -> tuple[Picture, Envelope]:
    if not isinstance(png, Contents | str | PathLike):
        raise TypeError(f"png must be a file or its contents, not {type(png).__name__}: pixels alone lack the payload")
    name, data = name_of(png), file_contents(png)
    envelope, fingerprint = detach(name, data, key)
    picture = read_visible(name, data, fingerprint)
    with damage_named(name, "from deappear"):
        if rectangles(envelope.boxes, picture.pixels.shape) != envelope.boxes:
            raise ValueError("a box crosses the photo's edge")
        if envelope.scheme == "sealed":
            return sealed.uncover(picture, envelope.boxes, envelope.contents), envelope
        settings, colours = glyph.read_settings(picture, envelope.boxes, envelope.contents)
    return glyph.uncover(picture, envelope.boxes, settings, colours, key, envelope.salt, inverter), envelope
