"""The `lbpcore` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from lbpcore._core import __version__
from lbpcore.cli.about import demo, info
from lbpcore.cli.encode import encode
from lbpcore.cli.experiment import experiment
from lbpcore.cli.export import export
from lbpcore.cli.features import features
from lbpcore.cli.invert import invert
from lbpcore.cli.pack import pack
from lbpcore.cli.people import enroll, identify, verify
from lbpcore.cli.privacy import deappear, keygen, reappear
from lbpcore.cli.reporting import USER_ERRORS, complain, describe
from lbpcore.cli.train import train


@click.group(
    commands=[
        deappear,
        demo,
        encode,
        enroll,
        experiment,
        export,
        features,
        identify,
        info,
        invert,
        keygen,
        pack,
        reappear,
        train,
        verify,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__)
def commands() -> None:
    """Code images as Local Binary Patterns, turn the codes back into images, hide faces, and verify them."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command. Bad input ends it with one line on standard error."""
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
        status = 130
    except USER_ERRORS as error:
        complain(describe(error))
        status = 1
    sys.exit(status or 0)
