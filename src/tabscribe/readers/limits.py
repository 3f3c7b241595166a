"""How much the readers accept. Past a limit they refuse; nothing is ever cut short."""

CELL_CHARACTERS = 100_000
TABLE_CELLS = 10_000
NESTING = 16
LINE_CHARACTERS = 16_000_000  # of one row, or one table in JSON
UNPACKED_BYTES = 1_000_000_000  # of a gzipped file, a workbook or a Parquet row group; a plain file has no limit
UNPACKED_UPLOAD_BYTES = 100_000_000  # the same, for bytes handed over in memory
