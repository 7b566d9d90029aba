"""Telling texts given as arguments from the name of a file."""

import os
import re

from natcat_tf.tables import formats


def find_path(
    arguments: tuple[str, ...], texts: tuple[str, ...], names_a_table: bool
) -> str | None:
    """The file or folder to read, "-" for standard input, or None if the arguments are texts."""
    paths = [argument for argument in arguments if names_a_table or _is_path(argument)]
    if not paths:
        return None if arguments or texts else "-"
    hint = "give a text that looks like a file's name with --text"
    if paths[0] != "-" and not os.path.exists(paths[0]):
        raise FileNotFoundError(f"Expected a file that exists ({hint}). Received: {paths[0]}")
    if len(arguments) + len(texts) > 1:
        raise ValueError(
            f"Expected either one file or some texts ({hint}). Received: {[*arguments, *texts]}"
        )
    return paths[0]


def _is_path(argument: str) -> bool:
    """Errs towards a path, since a mistyped file name must never be classified as a text."""
    return (
        argument == "-"
        or os.path.exists(argument)
        or formats.suffix(argument) in (*formats.SUFFIXES, *formats.UNREADABLE)
        or (len(argument.split()) == 1 and bool(re.search(r"[/\\]|\w\.[A-Za-z]\w*$", argument)))
    )
