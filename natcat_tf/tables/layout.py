"""What a user can say about a file, where it does not show by itself."""

import dataclasses

from natcat_tf.tables import decoding

QUOTINGS = ("double", "backslash", "single", "line", "none")


@dataclasses.dataclass(kw_only=True)
class Layout:
    """Each field is the command line's option of the same name. None leaves it to the file."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    header_row: int | None = None
    delimiter: str | None = None
    quoting: str | None = None
    join_extra_cells: bool = False

    def __post_init__(self) -> None:
        if self.encoding and not decoding.is_known(self.encoding):
            raise ValueError(f"Expected an encoding such as cp1251. Received: {self.encoding!r}")
        if self.header is False and self.header_row:
            raise ValueError("Expected --no-header or --header-row. Received both.")
        if self.delimiter in ("tab", r"\t"):
            self.delimiter = "\t"
        if self.delimiter not in (None, "none") and len(self.delimiter or "") != 1:
            raise ValueError(
                f"Expected a delimiter of one character, tab or none. Received: {self.delimiter!r}"
            )

    @property
    def is_delimited(self) -> bool:
        """Whether an option was given that makes no sense for plain lines."""
        return bool(self.delimiter or self.quoting or self.header_row)
