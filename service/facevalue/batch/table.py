"""The table's rows: each file's scores, with what its listing and the rest of the archive add."""

from collections.abc import Iterable, Iterator

from facevalue.batch.duplicates import Originals
from facevalue.batch.job import Job, Model
from facevalue.batch.journal import Journal, Record
from facevalue.files.locations import inside
from facevalue.files.score_columns import Row, own_columns, passed_through


class ScoreTable:
    def __init__(self, journal: Journal, job: Job, model: Model, theirs: Iterable[str]) -> None:
        """`theirs` are the manifests' columns."""
        own = own_columns(model.traits, warped=bool(job.warp_dir))
        self._renamed = {name: passed_through(name, own) for name in theirs}
        self._journal, self._version = journal, model.version
        self.columns = own | dict.fromkeys(self._renamed.values(), str)
        self.totals = journal.totals()
        self.duplicates = 0  # counted as the rows are read

    def rows(self) -> Iterator[Row]:
        originals = Originals(self.totals.files.total(), self._journal.fingerprint)
        pictures: dict[int, int] = {}
        for record in self._journal.records():
            listing, labels = record.listing, self._labels(record)
            if record.fingerprint:
                first = originals.first_like(record.id, record.fingerprint)
                labels["picture_number"] = pictures.setdefault(first, len(pictures))
                original = listing if first == record.id else self._journal.listing(first)
                if original.place != listing.place:  # a file that is listed again is no copy
                    labels["duplicate_of"] = original.path
                    self.duplicates += 1
            for row in record.rows:
                if name := row.get("warped_path"):
                    row["warped_path"] = inside(listing.warp_dir, str(name))
                yield row | labels

    def _labels(self, record: Record) -> Row:
        return {
            "path": record.listing.path,
            "source": record.listing.source,
            "model_version": self._version,
            "frames_in_file": record.frames,
            **{self._renamed[name]: cell or None for name, cell in record.listing.cells},
        }
