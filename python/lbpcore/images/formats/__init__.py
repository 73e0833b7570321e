"""Recognises a file by its first bytes, and hands it to the library that reads its format properly."""

import logging
import re
from importlib import import_module
from typing import NamedTuple

from lbpcore.images.formats.stored import RAW_FILE, Stored

SIGNATURE_BYTES = 64
JPEG_SIGNATURE = b"\xff\xd8\xff"

# These log what they work around, which would otherwise reach standard error. What they cannot read is an exception.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Format(NamedTuple):
    decoder: str
    """A module of this package. It is imported when its first file is met."""
    signature: bytes
    suffixes: str


_FORMATS = (
    Format("jpeg", JPEG_SIGNATURE, ".jpg .jpeg .jpe .jfif .jif .mpo"),
    Format("png", rb"\x89PNG\r\n\x1a\n", ".png .apng"),
    Format("tiff", rb"II[*+]\0|MM\0[*+]", ".tif .tiff .btf"),
    Format("avif", rb"....ftyp(?:....)*?avi[fs]", ".avif"),
    Format("heic", rb"....ftyp(?:hei[cxms]|hev[cx]|mif[12]|msf1)", ".heic .heif .hif"),
    Format("jpegxl", rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n", ".jxl"),
    Format("jpeg2000", rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  \r\n\x87\n", ".jp2 .j2k .j2c .jpc .jpf .jpx"),
    Format("netpbm", rb"P[1-7][\s#]+(?:\d+\s|#|WIDTH)", ".pbm .pgm .ppm .pnm .pam"),
    Format("pillow", rb"RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0", ".webp .gif .bmp .dib"),
)
PHOTO_SUFFIXES = tuple(suffix for each in _FORMATS for suffix in each.suffixes.split())

VIDEO = "is a video, not a photo"
VIDEO_SUFFIXES = tuple(".3gp .3g2 .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .webm .wmv".split())  # noqa: SIM905

# For what is not read: the reason, a signature, and suffixes. Most raw files are TIFF files, whose decoder knows them.
_REFUSED = (
    (
        f"is {RAW_FILE}",
        rb"FUJIFILMCCD|IIR[OS]|MMOR|IIU\0|II\*\0....CR|II\x1a\0\0\0HEAP|FOVb|\0MRM|....ftypcrx ",
        ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 "
        ".rwl .sr2 .srf .srw .x3f",
    ),
    (
        VIDEO,
        rb"....ftyp(?:iso|mp4|qt  |3g|M4V|avc1)|\x1a\x45\xdf\xa3|RIFF....AVI ",
        " ".join(VIDEO_SUFFIXES),
    ),
)
_OTHER_PICTURE_SUFFIXES = ".bpg .dcm .dds .exr .hdr .ico .jxr .pcx .pfm .psb .psd .qoi .sgi .tga .wdp .xcf"


def _format_of(start: bytes) -> Format | None:
    return next((each for each in _FORMATS if re.match(each.signature, start[:SIGNATURE_BYTES], re.DOTALL)), None)


def looks_like_photo(start: bytes) -> bool:
    """Whether a file that starts with these bytes is in a format that is read."""
    return _format_of(start) is not None


def refusal(suffix: str, start: bytes) -> str | None:
    """Why a raw file or a video is not read, in words that follow its name."""
    known = _format_of(start)
    # A suffix says nothing against a file that plainly is a photo, unless it is a TIFF file.
    suffix = suffix.lower() if known is None or known.decoder == "tiff" else ""
    for reason, signature, suffixes in _REFUSED:
        if suffix in suffixes.split() or re.match(signature, start, re.DOTALL):
            return reason
    return None


def is_other_picture(suffix: str) -> bool:
    """Whether it names a rarer kind of picture, which folders are not searched for."""
    return suffix.lower() in _OTHER_PICTURE_SUFFIXES.split()


def decode(data: bytes) -> Stored:
    if reason := refusal("", data[:SIGNATURE_BYTES]):
        raise ValueError(f"it {reason}")
    known = _format_of(data)
    stored: Stored = import_module(f"{__name__}.{known.decoder if known else 'pillow'}").decode(data)
    return stored
