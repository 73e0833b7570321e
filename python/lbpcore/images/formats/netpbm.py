"""PBM, PGM, PPM and PAM. Pillow reads the first three up to 8 bits, and netpbmfile reads the rest."""

import re
from io import BytesIO

from lbpcore.images.colour import full_range
from lbpcore.images.formats.pillow import from_image, open_with
from lbpcore.images.formats.stored import SeveralPicturesError, Stored, check_size

_HEADER = re.compile(rb"(P[2356])" + rb"(?:\s|#[^\r\n]*+)++(\d++)" * 3)


def decode(data: bytes) -> Stored:
    if (header := _HEADER.match(data)) and int(header[4]) > 255:
        data = b" ".join(header.groups()) + data[header.end() :]  # netpbmfile misreads some comments.
    elif not data.startswith(b"P7"):
        return from_image(open_with("Ppm", data))
    from netpbmfile import NetpbmFile

    with NetpbmFile(BytesIO(data)) as file:
        check_size(file.width, file.height)
        if file.frames > 1:
            raise SeveralPicturesError
        if file.depth > 4 or "CMYK" in file.tupltype:
            raise ValueError(f"its {file.depth} channels are not grey or RGB with alpha")
        return Stored(full_range(file.asarray().reshape(file.height, file.width, file.depth), file.maxval))
