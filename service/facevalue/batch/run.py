"""Hands out the files that are left, journals what comes back, and writes the table."""

import os
import sqlite3
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from tqdm import tqdm

from facevalue.batch.entries import Listing, Scored, failure
from facevalue.batch.job import Job, Model
from facevalue.batch.journal import Journal, Totals
from facevalue.batch.resuming import Resumption, resume
from facevalue.batch.runners import Runner
from facevalue.batch.table import ScoreTable
from facevalue.batch.worker import check_job, score_files
from facevalue.errors import SetupError
from facevalue.files.listing import Item, Plan
from facevalue.files.locations import is_url
from facevalue.files.reading import reason_for
from facevalue.files.score_formats import format_of
from facevalue.files.tables import column_key

# A chunk's first download overlaps nothing, so chunks of remote files are longer.
_LARGEST_CHUNK, _LARGEST_REMOTE_CHUNK = 16, 64
_DOWNLOADS_IN_ALL, _FEWEST_DOWNLOADS_A_WORKER = 8, 2
# A worker can die for reasons of its own, so a file is blamed only if it happens twice, alone.
_CRASHES_TO_BLAME = 2


@dataclass(frozen=True)
class Summary:
    totals: Totals
    resumed: int
    kept: int  # files of earlier runs that are not among the inputs
    duplicates: int
    unused_viewer_columns: list[str]


def score_archive(
    plan: Plan, job: Job, runner: Runner, out: Path, *, overwrite: bool = False
) -> Summary:
    write = format_of(out).write
    if any(
        os.path.realpath(source) == os.path.realpath(out)
        for source in {each.source for each in plan.items}
    ):
        raise SetupError(f"{out} is one of the inputs. Choose another --out.")
    model = _checked(job, runner)
    partial = out.with_name(f".{out.name}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with closing(Journal(out)) as journal:
            signature = {
                "traits": model.traits,
                "model": model.version,
                "options": [replace(job.options, traits=[]), job.audiences],
            }
            journal.claim(signature, overwrite=overwrite)
            state = resume(journal, plan.items, job, model, overwrite=overwrite)
            _score_the_rest(journal, plan.items, state, job, model, runner)
            earlier = (name for entry in state.kept for name, _ in entry.listing.cells)
            table = ScoreTable(journal, job, model, dict.fromkeys([*plan.columns, *earlier]))
            write(partial, table.columns, table.rows())
            journal.publish(partial)
    except (OSError, sqlite3.Error) as error:
        if os.path.exists(partial):
            partial.unlink()
        raise SetupError(
            f"Cannot write {out}: {reason_for(error)} Fix that, and the same command resumes."
        ) from None
    viewer_like = (name for name in plan.columns if column_key(name).startswith("viewer_"))
    unused = [name for name in viewer_like if column_key(name) not in model.viewer_columns]
    resumed = len(plan.items) - len(state.left)
    return Summary(table.totals, resumed, len(state.kept), table.duplicates, unused)


def _checked(job: Job, runner: Runner) -> Model:
    """Asks every slot, which also has them all load the model at once."""
    try:
        asked = [runner.submit(check_job, job) for _ in range(runner.capacity())]
        models = [each.result() for each in asked]
    except runner.crashes:
        raise SetupError("A worker died while loading the model. Is there enough memory?") from None
    return models[0]


def _score_the_rest(
    journal: Journal,
    items: Sequence[Item],
    state: Resumption,
    job: Job,
    model: Model,
    runner: Runner,
) -> None:
    with tqdm(
        total=len(items),
        initial=len(items) - len(state.left),
        unit="file",
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0.05,
    ) as bar:
        for done in _scored(items, deque(state.left), job, model, runner):
            journal.add(
                (state.positions[n], Listing.of(items[n], job.warp_dir), each) for n, each in done
            )
            bar.update(len(done))


def _scored(
    items: Sequence[Item], left: deque[int], job: Job, model: Model, runner: Runner
) -> Iterator[list[tuple[int, Scored]]]:
    running: dict[Future[list[Scored]], list[int]] = {}
    suspects: deque[int] = deque()
    crashes: Counter[int] = Counter()
    done: list[tuple[int, Scored]] = []
    while left or suspects or running:
        while (left or suspects) and len(running) < runner.capacity():
            slots = runner.capacity()
            downloads = max(_DOWNLOADS_IN_ALL // slots, _FEWEST_DOWNLOADS_A_WORKER)
            chunk = [suspects.popleft()] if suspects else _next_chunk(items, left, slots, downloads)
            files = [items[n] for n in chunk]
            running[runner.submit(score_files, job, model, files, downloads)] = chunk
        yield done  # only now, so that workers are busy while it is written
        done = []
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            chunk = running.pop(future)
            try:
                done += zip(chunk, future.result(), strict=True)
            except runner.crashes:
                crashes[chunk[0]] += len(chunk) == 1
                if crashes[chunk[0]] < _CRASHES_TO_BLAME:
                    suspects.extend(chunk)
                else:
                    crashed = failure("worker_crashed", "It killed its worker twice.")
                    done.append((chunk[0], Scored(crashed)))
            except CancelledError:
                raise SetupError(
                    "Lost the scheduler. Once it is back, the same command resumes."
                ) from None
    yield done


def _next_chunk(items: Sequence[Item], left: deque[int], slots: int, downloads: int) -> list[int]:
    """Chunks shrink towards the end, so that all workers finish together."""
    size = len(left) // (2 * slots) + 1
    if is_url(items[left[0]].location):
        size = min(max(size, downloads), _LARGEST_REMOTE_CHUNK)
    else:
        size = min(size, _LARGEST_CHUNK)
    return [left.popleft() for _ in range(min(size, len(left)))]
