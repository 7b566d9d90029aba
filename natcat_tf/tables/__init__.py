"""Reading and writing users' tables, a row at a time. No TensorFlow."""

from natcat_tf.tables.label_file import read_label_file
from natcat_tf.tables.reading import open_table, read_columns

__all__ = ["open_table", "read_columns", "read_label_file"]
