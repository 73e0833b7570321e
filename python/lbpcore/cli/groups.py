"""A group of commands that imports a command only to run it, so that help and small commands start quickly."""

from collections import Counter
from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    """`summaries` has, for each command's name, its module below `lbpcore.cli` and its line in the group's help."""

    def __init__(self, *arguments: Any, summaries: dict[str, tuple[str, str]], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._modules = {name: module for name, (module, _) in summaries.items()}
        # Help and suggestions need only these placeholders.
        self.commands = {name: click.Command(name, short_help=summary) for name, (_, summary) in summaries.items()}

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in self._modules:
            module = import_module(f"lbpcore.cli.{self._modules[args[0]]}")
            self.commands[args[0]] = getattr(module, args[0].replace("-", "_"))
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not isinstance(command, click.Group):
            _refuse_repeated_options(command, ctx, rest)
        return name, command, rest


def _refuse_repeated_options(command: click.Command, parent: click.Context, arguments: list[str]) -> None:
    """Click would keep the last value, and drop the others in silence."""
    context = click.Context(command, parent, resilient_parsing=True)
    _, _, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{max(option.opts, key=len)} is given {count} times, and takes one value")
