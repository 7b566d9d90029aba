"""The `natcat` command: a thin file a subcommand."""
