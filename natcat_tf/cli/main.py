"""The entry point: finds the subcommand, and turns a user's error into one line."""

import importlib
import os
from typing import Any

import click

from natcat_tf import __version__
from natcat_tf.cli.quiet import quieten_tensorflow

COMMANDS = (
    "classify",
    "tag",
    "discover",
    "adapt",
    "review",
    "audit",
    "train",
    "evaluate",
    "reproduce",
    "serve",
    "ui",
    "export",
    "zoo",
    "data",
    "senses",
)
USER_ERRORS = (ValueError, TypeError, OSError, ModuleNotFoundError)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"natcat_tf.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except click.UsageError as error:
            error.ctx = None  # Without a context click prints no usage block.
            raise
        except USER_ERRORS as error:
            if os.environ.get("NATCAT_DEBUG"):
                raise
            message = " ".join(str(error).splitlines())
            if isinstance(error, ModuleNotFoundError) and error.name:  # From a plain `import`.
                message += '. Install every optional part with: pip install "natcat-tf[all]"'
            raise click.ClickException(message) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Sort text into any labels you name, with no training data."""
    quieten_tensorflow()
