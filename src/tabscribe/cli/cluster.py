"""`tabscribe cluster`."""

import argparse
import logging
from pathlib import Path

from tqdm import tqdm

from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.cluster import engine
from tabscribe.cluster.job import Job
from tabscribe.errors import SettingsError
from tabscribe.models import folder as folders
from tabscribe.render.marked import count

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, "a folder of Parquet, JSON Lines or CSV shards")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="gets a JSONL file a shard")
    parser.add_argument("--model", metavar="NAME|DIR", help="a model folder, or a bundled model (default: what fits)")
    parser.add_argument("--workers", metavar="N", type=int, help="default: one for each CPU of the cluster")
    parser.add_argument("--address", help="a running Ray cluster, such as 'auto' (default: use this machine alone)")
    parser.epilog = "If the job is interrupted, the same command continues it."


def run(args: argparse.Namespace) -> int:
    if args.workers is not None and args.workers < 1:
        raise SettingsError(f"--workers cannot be {args.workers}. Give 1 or more.")
    source, output = Path(args.tables).resolve(), args.output.resolve()
    job = Job(source=source, output=output, model=_for_workers(args.model), reading=read_options(args))
    shards = job.begin()
    if to_do := [shard for shard in shards if not job.receipt(shard)]:
        outcomes = engine.run(job, to_do, workers=args.workers, address=args.address)
        progress = tqdm(outcomes, total=len(shards), initial=len(shards) - len(to_do), unit="shard", disable=None)
        for problem in filter(None, progress):
            log.error("%s", problem)
    job.tidy()
    return _report(job, shards)


def _for_workers(model: str | None) -> str | None:
    """Workers have another working directory, and their own copy of the bundled models."""
    if model is None:
        return None
    path = folders.find(model).path
    return model if path.parent == folders.BUNDLED else str(path.resolve())


def _report(job: Job, shards: list[str]) -> int:
    """The totals and the exit status are those of the whole job, however many runs it took."""
    receipts = [receipt for shard in shards if (receipt := job.receipt(shard))]
    texts = count(sum(receipt.texts for receipt in receipts), "text")
    with_findings, unread = sum(r.with_findings for r in receipts), sum(r.unread for r in receipts)
    done = f"{len(receipts):,} of {count(len(shards), 'shard')}"
    log.info("%s, %s with findings, from %s; saved in %s.", texts, with_findings or "none", done, job.output)
    if unread:
        log.error("%s could not be read. Each has an empty text, and a finding that says why.", count(unread, "row"))
    return 2 if unread or len(receipts) < len(shards) else int(with_findings > 0)
