"""Reading and writing users' tables, a row at a time. No TensorFlow.

`read_columns`, `read_answers` and `read_label_file` give plain values. To give a table back with
new columns:

    with open_table("tickets.xlsx", {"text": None}) as table:
        text_of = text_getter(table, "text", None)
        with Destination(Path("sized.xlsx")).open(table) as write:
            chunks = ((rows, [[len(text_of(r) or "")] for r in rows]) for rows in table.chunks())
            write({"length": int}, chunks)
"""

from natcat_tf.tables.answers import read_answers
from natcat_tf.tables.columns import text_getter
from natcat_tf.tables.destination import Destination
from natcat_tf.tables.label_file import read_label_file
from natcat_tf.tables.reading import open_table, read_columns

__all__ = [
    "Destination",
    "open_table",
    "read_answers",
    "read_columns",
    "read_label_file",
    "text_getter",
]
