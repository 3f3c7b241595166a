"""Time the `restaurants` model through the command and Python, beside CTranslate2 int8 at T5-small's shape."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from commands import command
from ctranslate2_peer import Peer, Shape
from invented_restaurants import rows, save

from tabscribe import Writer

N_ROWS = 5000
T5_SMALL = Shape(
    encoder_layers=6,
    decoder_layers=6,
    width=512,
    heads=8,
    feed_forward=2048,
    vocabulary=32_128,
    tokens_in=45,
    tokens_out=30,
)


def median_seconds(*arguments: object) -> float:
    return statistics.median(command(*arguments)[0] for _ in range(3))


def main(folder: Path) -> None:
    print(f"--help: {median_seconds('--help'):.2f} s")
    (folder / "houses.csv").write_text("street,bedrooms,blurb\nMill Lane,4,A house on Mill Lane with 4 bedrooms.\n")
    print(f"check without a model: {median_seconds('check', folder / 'houses.csv', '--text', 'blurb'):.2f} s")
    print(f"one row from a cold start: {median_seconds('write', save(folder / 'one.csv', rows(1))):.2f} s")
    seconds, megabytes = command("write", save(folder / "many.csv", rows(N_ROWS, seed=1)))
    print(f"write, {N_ROWS} rows: {N_ROWS / seconds:.0f} texts/s, {megabytes:.0f} MB")
    writer, times = Writer.load("restaurants"), []
    for row in rows(50, seed=2):
        began = time.perf_counter()
        writer.write(row)
        times.append(time.perf_counter() - began)
    print(f"one warm text: {1000 * statistics.median(times):.0f} ms")
    began = time.perf_counter()
    writer.write_many(rows(N_ROWS, seed=3))
    print(f"write_many, {N_ROWS} rows: {N_ROWS / (time.perf_counter() - began):.0f} texts/s")
    cores = os.cpu_count() or 1
    peer = max(Peer(T5_SMALL, *split).texts_per_second(64, 32) for split in ((cores, 1), (1, cores)))
    print(f"CTranslate2: {peer:.1f} texts/s; ratio {N_ROWS / seconds / peer:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
