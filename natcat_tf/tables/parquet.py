"""Reading and writing Parquet."""

import datetime
from collections.abc import Iterable, Iterator
from typing import IO, Any

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Chunk, Row, Table, as_text


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet  # Slow to import, and other formats do without it.

    with source.open():  # Only to have a damaged file reported as one.
        try:
            file = parquet.ParquetFile(source.file.raw, buffer_size=1 << 20, pre_buffer=False)
        except ValueError as error:
            raise OSError(error) from error

    def read() -> Iterator[Row]:
        for batch in file.iter_batches(1024, use_threads=False):
            for index, cells in enumerate(zip(*map(_values, batch.columns), strict=True)):
                yield Row(list(cells), (batch, index))

    schema = file.schema_arrow
    return Table(source.name, "parquet", schema.names, read, schema=schema)


def write_parquet(
    file: IO[bytes],
    table: Table,
    added: dict[str, type],
    chunks: Iterable[Chunk],
) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    arrow_types = {
        bool: arrow.bool_(),
        int: arrow.int64(),
        float: arrow.float64(),
        datetime.date: arrow.date32(),
        datetime.datetime: arrow.timestamp("us"),
    }

    def field(name: str, *kinds: type) -> Any:
        """A column of mixed types becomes text, which loses nothing."""
        kind = kinds[0] if len(kinds) == 1 else float if set(kinds) == {int, float} else str
        return arrow.field(name, arrow_types.get(kind, arrow.string()))

    def arrays(rows: list[list[Any]], fields: Any) -> Iterator[Any]:
        for values, spec in zip(zip(*rows, strict=True), fields, strict=True):
            if spec.type == arrow.string():
                values = tuple(None if value is None else as_text(value) for value in values)
            yield arrow.array(values, spec.type)

    own = table.schema or [
        field(name, *(kind for at, kind in table.types if at == index))
        for index, name in enumerate(columns.distinct(table.columns))
    ]
    new = [
        arrow.field(name, arrow.list_(arrow.string())) if kind is list else field(name, kind)
        for name, kind in added.items()
    ]
    schema = arrow.schema([*own, *new], table.schema and table.schema.metadata)
    with parquet.ParquetWriter(file, schema) as writer:
        group: list[Any] = []
        for rows, results in chunks:
            if table.schema:
                slices = [batch.slice(index, 1) for batch, index in (row.original for row in rows)]
                kept = arrow.Table.from_batches(slices).combine_chunks().columns
            else:
                kept = arrays([row.cells for row in rows], own)
            group.append(arrow.table([*kept, *arrays(results, new)], schema=schema))
            if sum(part.nbytes for part in group) > 1 << 23:
                writer.write_table(arrow.concat_tables(group))
                group.clear()
        if group:
            writer.write_table(arrow.concat_tables(group))


def _values(column: Any) -> list[Any]:
    if getattr(column.type, "unit", None) == "ns":  # Python's times stop at microseconds.
        column = column.cast("string")
    return column.to_pylist()
