"""Time and peak memory of reading invented tables and handing them back as CSV, by format and number of rows.

    python benchmarks/reading.py [--rows 10000 100000 1000000] [--formats csv jsonl ...] [--model restaurants]

Each measurement runs in a process of its own. With --model, that process is the whole `tabscribe write` command.
"""

import argparse
import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

FORMATS = ("csv", "csv.gz", "grouped.csv", "jsonl", "json", "parquet", "xlsx")
COLUMNS = ("name", "eatType", "food", "area", "familyFriendly", "price", "opened", "street")
READ = """
import os, sys
from tabscribe.readers import ReadOptions, csv_lines, read
from tabscribe.result import Result
options = ReadOptions(group="street", entity="name") if "grouped" in sys.argv[1] else ReadOptions()
with open(os.devnull, "w") as sink:
    sink.writelines(csv_lines((example, Result("A text.")) for example in read(sys.argv[1], options)))
"""


def invent(count: int) -> Iterator[dict[str, str]]:
    """Every name is new, and the ten rows of a street lie far apart."""
    chance = random.Random(0)
    for number in range(count):
        cells = (
            f"Café {number}",
            chance.choice(["pub", "coffee shop", "restaurant"]),
            chance.choice(["Thai", "French", "Italian", "Indian"]),
            chance.choice(["riverside", "city centre"]),
            chance.choice(["yes", "no"]),
            f"{chance.uniform(5, 60):.2f}",
            f"{chance.randint(1, 28)}/{chance.randint(1, 12)}/{chance.randint(1980, 2024)}",
            f"Street {number % (count // 10)}",
        )
        yield dict(zip(COLUMNS, cells, strict=True))


def save(path: Path, count: int) -> None:
    rows = invent(count)
    if path.suffix == ".parquet":
        import pyarrow.parquet

        with pyarrow.parquet.ParquetWriter(path, pyarrow.schema([(name, "string") for name in COLUMNS])) as writer:
            while batch := list(islice(rows, 100_000)):
                writer.write_table(pyarrow.Table.from_pylist(batch))
    elif path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(COLUMNS)
        for row in rows:
            sheet.append(list(row.values()))
        book.save(path)
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
            if path.suffix == ".jsonl":
                file.writelines(json.dumps(row) + "\n" for row in rows)
            elif path.suffix == ".json":
                file.writelines(("," if number else "[") + json.dumps(row) for number, row in enumerate(rows))
                file.write("]")
            else:
                csv.writer(file).writerow(COLUMNS)
                csv.writer(file).writerows(row.values() for row in rows)


def measure(arguments: list[str]) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one Python process."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if "write" in arguments else (0,)):  # 1: findings
        sys.exit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--model")
    args = parser.parse_args()
    print("| Format | Rows | Peak MB | Rows a CPU second |\n| --- | --- | --- | --- |")
    for form in args.formats:
        for count in args.rows:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / f"shops.{form}"
                # A child's peak starts at its parent's size, so the parent must never load pyarrow or openpyxl.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(save, path, count).result()
                write = ["-m", "tabscribe", "write", str(path), "--format", "csv", "--model", args.model]
                seconds, megabytes = measure(write if args.model else ["-c", READ, str(path)])
            print(f"| {form} | {count:,} | {megabytes:.0f} | {count / seconds:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
