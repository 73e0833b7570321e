"""`deappear` and `reappear`."""

from os import PathLike
from typing import NamedTuple, get_args

from numpy.typing import ArrayLike

from lbpcore._arguments import Array, whole_number
from lbpcore.faces import Detector
from lbpcore.images.picture import Picture
from lbpcore.images.reading import MAX_FILE_BYTES, Contents, Photo, file_contents, name_of, read_picture
from lbpcore.images.writing import check_fits_png, encode_jpeg, encode_png
from lbpcore.inversion.inverter import Inverter, Method, Model, load_inverter
from lbpcore.privacy import glyph, sealed
from lbpcore.privacy.boxes import Rectangle, apart, disjoint, rectangles
from lbpcore.privacy.covers import MARGIN, Cover, Keep, Plan, detectors_for, find_covers, plan_covers
from lbpcore.privacy.envelope import Envelope, Scheme, attach, detach, read_visible
from lbpcore.privacy.sealed import Style
from lbpcore.storage.cipher import new_salt
from lbpcore.storage.files import FilePath
from lbpcore.storage.keys import Key, key_bytes
from lbpcore.storage.layout import damage_named

SOFTWARE = "lbpcore deappear"
"""What a result without a payload says of itself, so that a later run knows it."""


class Hidden(NamedTuple):
    contents: bytes
    visible: Picture
    """What the file shows."""
    covered: list[Rectangle]


def deappear(
    photo: Photo,
    key: Key,
    boxes: ArrayLike | None = None,
    scheme: Scheme = "sealed",
    *,
    keep: Keep | None = None,
    style: Style = "solid",
    margin: float = MARGIN,
    detector: Detector | None = None,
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
        Exactly these are covered, and no face is searched for. To add to the faces, start from
        `lbpcore.privacy.find_faces(photo)`.
    scheme : {"sealed", "glyph"}
        "sealed" fills each box, and stores its pixels encrypted. "glyph" is the paper's scheme, for study: it
        paints each face's LBP codes. **Anyone can undo it without the key**, and recognise the person.
    keep : list of Face, box or int, optional
        Faces that stay visible: from `lbpcore.faces.detect`, as boxes, or by their numbers from 1 in the order of
        `find_faces`. Other faces' margins give way to them, but those faces' own boxes never do, and nor do `boxes`.
    style : {"solid", "soft"}
        Plain grey, or a rounded fill that looks like a blur. That is made from the pixels outside the boxes alone.
    margin : float
        How far a cover reaches beyond its face on each side, as a share of the face's size.
    detector : Detector, optional
        `lbpcore.faces.YuNetDetector()` by default, whose `threshold` sets how doubtful a face is still covered.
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
    secret, fill = key_bytes(key), fill_for(scheme, style, radius, per_face, size)
    if boxes is not None and (detector is not None or detector_model is not None or margin != MARGIN):
        raise ValueError("with boxes no face is searched for, so a detector or a margin has no use; see find_faces")
    picture = read_original(photo)
    if boxes is not None:
        if not (covers := [Cover.of_box(box) for box in rectangles(boxes, picture.pixels.shape)]):
            raise ValueError("there is no box to cover")
    elif not (covers := find_covers(picture, detectors_for(detector, detector_model), margin, n_threads)):
        raise ValueError(f"no face was found in {name_of(photo)}")
    return hide(picture, secret, plan_covers(covers, keep, picture.pixels.shape), fill).contents


def read_original(photo: Photo, is_kept_apart: bool = False) -> Picture:
    """The picture to hide faces in. One that would not come back whole is refused, unless its file is kept apart."""
    picture = read_picture(photo)
    if picture.loss and not is_kept_apart:
        raise ValueError(f"{name_of(photo)} {picture.loss}")
    check_fits_png(name_of(photo), picture)
    return picture


def check_style(style: Style) -> None:
    if style not in get_args(Style):
        raise ValueError(
            f"style={style!r} must be one of 'solid', 'soft'; a blur or a mosaic of the face can be undone"
        )


def fill_for(scheme: Scheme, style: Style, radius: int, per_face: bool, size: int | None) -> glyph.Settings | Style:
    """The glyph scheme's settings, or the sealed scheme's style."""
    check_style(style)
    if scheme not in get_args(Scheme):
        raise ValueError(f"scheme={scheme!r} must be one of 'sealed', 'glyph'")
    side = 0 if size is None else whole_number("size", size, least=1, most=4096)
    settings = glyph.Settings(whole_number("radius", radius, least=1, most=2), bool(per_face), side)
    if scheme == "sealed" and settings != (1, False, 0):
        raise ValueError("a radius, a size and an ordering for each face belong to the glyph scheme")
    if scheme == "glyph" and style != "solid":
        raise ValueError("a style belongs to the sealed scheme")
    return settings if scheme == "glyph" else style


def hide(picture: Picture, key: bytes, plan: Plan, fill: glyph.Settings | Style) -> Hidden:
    """`deappear` on what `read_original` gave. If every face is kept, the result hides nothing."""
    salt, boxes = new_salt(), plan.boxes
    if isinstance(fill, glyph.Settings):
        # One box around two that overlap could take in a face that is kept.
        boxes = disjoint(boxes) if plan.kept or boxes != plan.covers else apart(boxes)
        visible, contents = glyph.cover(picture, boxes, key, salt, fill)
    else:
        visible, contents = sealed.painted(picture, plan, fill), sealed.hidden_pixels(picture, boxes)
    envelope = Envelope("glyph" if isinstance(fill, glyph.Settings) else "sealed", boxes, contents, salt)
    png = attach(encode_png(visible), visible.pixels, envelope, key)
    if len(png) > MAX_FILE_BYTES:
        raise ValueError(f"the result would be larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return Hidden(png, visible, boxes)


def hide_for_good(picture: Picture, plan: Plan, style: Style, as_jpeg: bool) -> Hidden:
    """A file with no payload. The boxes are filled before anything is encoded."""
    visible = sealed.painted(picture, plan, style)
    return Hidden((encode_jpeg if as_jpeg else encode_png)(visible, SOFTWARE), visible, plan.boxes)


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
    whole = Rectangle(0, 0, *picture.pixels.shape[1::-1])
    with damage_named(name, "from deappear"):
        if not all(box.area and box.shared_area(whole) == box.area for box in envelope.boxes):
            raise ValueError("a box crosses the photo's edge")
        if envelope.scheme == "sealed":
            return sealed.uncover(picture, envelope.boxes, envelope.contents), envelope
        settings, colours = glyph.read_settings(picture, envelope.boxes, envelope.contents)
    return glyph.uncover(picture, envelope.boxes, settings, colours, key, envelope.salt, inverter), envelope
