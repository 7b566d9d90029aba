"""Reading and writing Parquet."""

import datetime
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source, reporting_damage
from natcat_tf.tables.table import Chunk, Row, Table, as_text

MAGIC = b"PAR1\x15"
_NULL = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(source: Source) -> Table:
    return _read(source.name, [(source.file.raw, {})])


def read_parts(folder: Path, names: list[str]) -> Table:
    """One table from many files. Spark puts some columns' values in the folders' names."""
    return _read(str(folder), [(folder / name, _partition(name)) for name in names])


def _read(name: str, parts: list[tuple[Any, dict[str, str | None]]]) -> Table:
    import pyarrow as arrow  # Slow to import, and other formats do without it.
    from pyarrow import parquet

    with reporting_damage(name):
        schemas = [parquet.read_schema(file) for file, _ in parts]
        own = schemas[0]
        if len(schemas) > 1:
            own = arrow.unify_schemas(schemas, promote_options="permissive")
    keys = dict.fromkeys(key for _, values in parts for key in values if key not in own.names)
    schema = arrow.schema([*own, *(arrow.field(key, arrow.string()) for key in keys)], own.metadata)

    def completed(batch: Any, values: dict[str, str | None]) -> Any:
        if batch.schema.equals(schema):
            return batch
        arrays = [
            batch[field.name].cast(field.type)
            if field.name in batch.schema.names
            else arrow.array([values.get(field.name)] * len(batch)).cast(field.type)
            for field in schema
        ]
        return arrow.record_batch(arrays, schema=schema)

    def read() -> Iterator[Row]:
        for file, values in parts:
            with reporting_damage(name):
                part = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
                for batch in part.iter_batches(1024, use_threads=False):
                    batch = completed(batch, values)
                    for index, cells in enumerate(zip(*map(_values, batch.columns), strict=True)):
                        yield Row(list(cells), (batch, index))

    return Table(name, "parquet", schema.names, read, schema=schema)


def _partition(name: str) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if "=" in folder)
    return {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}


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
