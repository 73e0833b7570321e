"""The options that `deappear` and `review` share."""

from typing import get_args

import click

from lbpcore.cli import options
from lbpcore.privacy import glyph
from lbpcore.privacy.covers import MARGIN
from lbpcore.privacy.sealed import Style
from lbpcore.storage.keys import optional_key
from lbpcore.workflows.hiding import Sharing

sharing_options = options.together(
    click.option("--key", "key_file", metavar="FILE", help="From `lbpcore keygen`, to bring the faces back with."),
    click.option("--no-key", is_flag=True, help="Hide the faces for good."),
    click.option(
        "--format",
        "formats",
        type=click.Choice(["png", "jpeg", "mp4"], case_sensitive=False),
        multiple=True,
        help="Of the results; may be repeated.  [default: png for photos, and a video's own]",
    ),
    click.option("--no-audio", is_flag=True, help="Leave out a video's sound. A voice identifies its owner."),
    click.option("--style", type=click.Choice(get_args(Style)), default="solid", help="soft looks like a blur."),
)
search_options = options.together(
    click.option(
        "--margin", type=click.FloatRange(0, 10), default=MARGIN, help="On each side, as a share of the face."
    ),
    click.option(
        "--threshold", type=click.FloatRange(0.2, 1), help="A higher one covers fewer doubtful faces.  [default: 0.4]"
    ),
    options.detector,
    click.option("--detector-model", type=options.FILE, help="A CenterFace ONNX file, to search with as well."),
)


def sharing_from(
    key_file: str | None, no_key: bool, fill: glyph.Settings | Style, formats: tuple[str, ...], no_audio: bool
) -> Sharing:
    if no_key == (key_file is not None):
        raise click.UsageError("give either --key FILE, to be able to bring the faces back, or --no-key")
    if {"png", "jpeg"} <= set(formats):
        raise click.UsageError("give either --format png or --format jpeg")
    if isinstance(fill, glyph.Settings) and (no_key or "jpeg" in formats):
        raise click.UsageError("the glyph scheme needs a key, and a PNG file")
    return Sharing(optional_key(key_file), fill, formats, not no_audio)
