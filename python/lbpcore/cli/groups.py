"""A group of commands that imports a command only to run it, so that help and small commands start quickly."""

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
        return super().resolve_command(ctx, args)
