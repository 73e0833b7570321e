"""The `lbpcore` command. This package holds arguments and messages only, and `lbpcore.workflows` does the work."""

import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from lbpcore._core import __version__
from lbpcore._errors import UsageError, describe
from lbpcore.cli.groups import LazyGroup
from lbpcore.cli.reporting import complain


@click.group(
    cls=LazyGroup,
    summaries={
        "audit": ("audit", "Show the faces that a file of templates gives away."),
        "deappear": ("privacy", "Hide the faces in photos and videos."),
        "demo": ("demo", "Run the inverters on a bundled portrait."),
        "encode": ("encode", "Turn images into LBP glyphs."),
        "enroll": ("people", "Add people to a gallery, remove them, or list them."),
        "experiment": ("experiment", "Run a paper's experiments."),
        "export": ("export", "Write a model as plain arrays, for C++."),
        "features": ("features", "Write the LBP histograms of images or volumes."),
        "identify": ("people", "Name every face in photos from a gallery."),
        "info": ("info", "Show the version, instruction set, threads and face detector."),
        "invert": ("invert", "Turn glyphs back into images."),
        "keygen": ("keygen", "Write a new key for hiding faces and sealing files."),
        "pack": ("pack", "Turn a folder of photos into one array of faces."),
        "reappear": ("privacy", "Bring back the faces that deappear hid."),
        "review": ("review", "Check and mend the covers in a browser, and save."),
        "scores": ("scores", "Measure a verifier from files of its scores."),
        "sort": ("sort", "Group photos by person, with no labels."),
        "train": ("train", "Train a model on a folder of images."),
        "verify": ("people", "Say whether two photos show one person."),
    },
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__)
def commands() -> None:
    """Code images as Local Binary Patterns, turn the codes back into images, hide faces, and verify them."""


class _Terminated(BaseException):
    """SIGTERM as an exception, so that drafts are removed and workers are stopped on the way out."""


def _terminate(*_signal: object) -> NoReturn:
    raise _Terminated


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command. Any failure ends it with one line on standard error."""
    warnings.filterwarnings("ignore", module="PIL")  # Its remarks on odd metadata name no file, and need no action.
    earlier = signal.signal(signal.SIGTERM, _terminate)
    try:
        status = commands.main(arguments, prog_name="lbpcore", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        complain(error.format_message())
        status = error.exit_code
    except click.Abort:
        complain("interrupted")
        status = 128 + signal.SIGINT
    except _Terminated:
        complain("terminated")
        status = 128 + signal.SIGTERM
    except Exception as error:
        complain(describe(error))
        status = 2 if isinstance(error, UsageError) else 1
    finally:
        signal.signal(signal.SIGTERM, earlier)
    sys.exit(status or 0)
