"""Compares groups two by two, pairing what is paired."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from facevalue.arrays import Floats, Indices
from facevalue.report.inference import (
    FEWEST_TO_TEST,
    Estimate,
    differences,
    effect_size,
    margin_of,
    mean_of,
    slope,
)
from facevalue.report.sample import Sample, columns_at

# Two groups are paired if they share this much of the smaller one's people.
_SHARED_PEOPLE = 0.5
# Outlets share wire photos, and pairing those would hide what differs in the rest.
_SHARED_PICTURES = 0.9


class Design(StrEnum):
    PHOTOS = "photos"
    PEOPLE = "people"
    PAIRED_PHOTOS = "paired photos"
    PAIRED_PEOPLE = "paired people"
    FEW_PEOPLE = "few people"  # too few to speak for others, so each one's photos are compared


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    design: Design

    def swapped(self) -> "Pair":
        return Pair(self.second, self.first, self.design)


@dataclass(frozen=True)
class Level:
    """A group's mean, with the margin of its own 95% interval."""

    photos: int
    people: int | None
    mean: float | None
    margin: float | None


class _Cells:
    """The rows of each unit in each group, as one. They are in order of group, then of unit."""

    def __init__(self, sample: Sample, unit: Indices, groups: int) -> None:
        units = int(unit.max(initial=0)) + 1
        keys, self.first_row, self._cell = np.unique(
            sample.group * units + unit, return_index=True, return_inverse=True
        )
        self._rows, self._sizes = sample.rows, np.bincount(self._cell)
        group, self.unit = np.divmod(keys, units)
        starts = np.searchsorted(group, np.arange(groups + 1))
        self.of = [np.arange(starts[n], starts[n + 1]) for n in range(groups)]
        members = sparse.csr_array((np.ones(len(keys), int), self.unit, starts), (groups, units))
        self.shared = (members @ members.T).toarray()
        self.count = np.diff(starts)

    def means(self, values: Floats) -> Floats:
        return np.bincount(self._cell, values[self._rows]) / self._sizes

    def matched(self, pair: Pair) -> tuple[Indices, Indices]:
        first, second = self.of[pair.first], self.of[pair.second]
        _, here, there = np.intersect1d(self.unit[first], self.unit[second], True, True)
        return first[here], second[there]


class Groups:
    """A sample's groups, ready to be compared on any values that all its rows have."""

    def __init__(self, sample: Sample, count: int) -> None:
        self.sample, self._count = sample, count
        self._photos = _Cells(sample, sample.picture, count)
        self._people = None if sample.person is None else _Cells(sample, sample.person, count)

    def having(self, values: Floats) -> "Groups":
        """Without the rows that lack a value."""
        sample = self.sample.with_values(values)
        return self if sample is self.sample else Groups(sample, self._count)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those that are large enough to test."""
        every = combinations(range(self._count), 2)
        return [Pair(*two, design) for two in every if (design := self._design(*two))]

    def levels(self, values: Floats) -> list[Level]:
        cells = self._people or self._photos
        means = cells.means(values)
        return [
            Level(
                int(photos),
                len(its) if self._people else None,
                float(means[its].mean()) if len(its) else None,
                margin_of(means[its].std(ddof=1) / np.sqrt(len(its)), len(its) - 1)
                if len(its) >= FEWEST_TO_TEST
                else None,
            )
            for photos, its in zip(self._photos.count, cells.of, strict=True)
        ]

    def differences(self, values: Floats, pairs: list[Pair]) -> list[Estimate | None]:
        """Each pair's first group less its second."""
        found: dict[Pair, Estimate | None] = {}
        for design in Design:
            if not (these := [pair for pair in pairs if pair.design is design]):
                continue
            cells = self._cells(design)
            means = cells.means(values)
            if design in (Design.PHOTOS, Design.PEOPLE):
                groups = [means[its] for its in cells.of]
                first, second = np.array([(pair.first, pair.second) for pair in these]).T
                found |= zip(these, differences(groups, first, second), strict=True)
            elif design is Design.FEW_PEOPLE:
                found |= {pair: self._regression(pair, means, []) for pair in these}
            else:
                for pair in these:
                    first, second = self._sides(pair)
                    found[pair] = mean_of(means[first] - means[second])
        return [found[pair] for pair in pairs]

    def adjusted(
        self, values: Floats, covariates: list[Floats], pairs: list[Pair]
    ) -> list[Estimate | None]:
        means = {
            design: [self._cells(design).means(each) for each in (values, *covariates)]
            for design in {pair.design for pair in pairs}
        }
        return [
            self._regression(pair, means[pair.design][0], means[pair.design][1:]) for pair in pairs
        ]

    def effect_size(self, values: Floats, pair: Pair, difference: float) -> float | None:
        means = self._cells(pair.design).means(values)
        return effect_size(difference, *(means[side] for side in self._sides(pair)))

    def sizes(self, pair: Pair) -> tuple[int, int]:
        first, second = self._sides(pair)
        return len(first), len(second)

    def _design(self, first: int, second: int) -> Design | None:
        two = [first, second]
        if self._people and (fewer := self._people.count[two].min()) >= FEWEST_TO_TEST:
            shared = self._people.shared[first, second]
            paired = shared >= max(FEWEST_TO_TEST, _SHARED_PEOPLE * fewer)
            return Design.PAIRED_PEOPLE if paired else Design.PEOPLE
        sizes = self._photos.count[two]
        if self._photos.shared[first, second] >= max(
            FEWEST_TO_TEST, _SHARED_PICTURES * sizes.max()
        ):
            return Design.PAIRED_PHOTOS
        if not self._people:
            return Design.PHOTOS if sizes.min() >= FEWEST_TO_TEST else None
        enough = min(self.sizes(Pair(first, second, Design.FEW_PEOPLE))) >= FEWEST_TO_TEST
        return Design.FEW_PEOPLE if enough else None

    def _cells(self, design: Design) -> _Cells:
        by_person = design in (Design.PEOPLE, Design.PAIRED_PEOPLE)
        return self._people if self._people and by_person else self._photos

    @cached_property
    def _person_in_photo(self) -> Indices:
        return self.sample.unit[self._photos.first_row]

    def _sides(self, pair: Pair) -> tuple[Indices, Indices]:
        """The cells that a pair's test rests on."""
        cells = self._cells(pair.design)
        if pair.design in (Design.PAIRED_PHOTOS, Design.PAIRED_PEOPLE):
            return cells.matched(pair)
        first, second = cells.of[pair.first], cells.of[pair.second]
        if pair.design is Design.FEW_PEOPLE:
            here, there = self._person_in_photo[first], self._person_in_photo[second]
            return first[np.isin(here, there)], second[np.isin(there, here)]
        return first, second

    def _regression(self, pair: Pair, means: Floats, covariates: list[Floats]) -> Estimate | None:
        first, second = self._sides(pair)
        both = np.concatenate([first, second])
        units = self._cells(pair.design).unit[both]
        if pair.design is Design.FEW_PEOPLE:
            blocks = self._person_in_photo[both]
        else:
            blocks = units * (pair.design in (Design.PAIRED_PHOTOS, Design.PAIRED_PEOPLE))
        in_first = (np.arange(len(both)) < len(first)).astype(float)
        return slope(means[both], in_first, columns_at(covariates, both), blocks, units)
