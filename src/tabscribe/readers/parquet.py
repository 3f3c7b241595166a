"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

from tabscribe.errors import DataError
from tabscribe.readers.rows import Row
from tabscribe.readers.source import Source

_BATCH_ROWS = 256


def read_rows(source: Source) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with source.random_access() as file:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
            for group in range(table.num_row_groups):
                source.check_unpacked(table.metadata.row_group(group).total_byte_size)
            columns = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            batches = table.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="strict"))
            yield from (Row(f"{source.name}, row {number}", row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError, KeyError, OverflowError, ValueError) as error:
        raise DataError(f"{source.name}: is a damaged Parquet file ({error}). Export it again.") from None
