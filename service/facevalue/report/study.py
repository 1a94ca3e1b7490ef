"""Puts a report's questions to a table, and corrects their tests together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from facevalue.arrays import Floats
from facevalue.errors import SetupError
from facevalue.files.tables import column_key
from facevalue.report.comparison import Groups
from facevalue.report.counting import Census
from facevalue.report.dates import Dates, read_dates
from facevalue.report.grouping import MOST_GROUPS, Grouping, group_by
from facevalue.report.inference import holm
from facevalue.report.options import Period, ReportOptions
from facevalue.report.questions import GroupQuestion, TrendQuestion
from facevalue.report.results import Results, Trait
from facevalue.report.sample import Outcome, Sample, audience_label, outcomes_of, over_audiences
from facevalue.report.trend import FEWEST_DATES, period_starts, suitable_period

_SETTINGS_OF_A_ROW = ("subject_x", "subject_y", "focal_length_35mm")


@dataclass(frozen=True)
class ByGroup:
    grouping: Grouping
    sample: Sample
    questions: list[GroupQuestion]


@dataclass(frozen=True)
class OverTime:
    name: str
    period: Period
    undated: int
    overall: list[TrendQuestion]
    by_group: dict[str, list[TrendQuestion]]


class Study:
    def __init__(self, results: Results, options: ReportOptions) -> None:
        self.results, self.options = results, options
        self.notes: list[str] = []
        self.census = Census(results, options.include)
        self.whole = Grouping.whole(len(results.rows))
        self.sample = self._sample(self.whole)
        self.outcomes = [
            outcome
            for outcome in outcomes_of(results)
            if not np.isnan(outcome.values[self.sample.rows]).all()
        ]
        groupings, dates = self._asked() if results.asked else self._suitable()
        self.notes += [note for each in groupings for note in each.notes]
        self.notes += [note for each in dates for note in each.notes]
        self.by_group = [self._by_group(each) for each in groupings]
        self.over_time = [self._over_time(each, groupings) for each in dates]
        self.audiences, self.warps = list(self._audiences()), list(self._warps())

        self.group_questions = [question for each in self.by_group for question in each.questions]
        self.group_questions += self.audiences + self.warps
        self.trend_questions = [
            question
            for each in self.over_time
            for questions in (each.overall, *each.by_group.values())
            for question in questions
        ]
        questions: list[GroupQuestion | TrendQuestion]
        questions = [*self.group_questions, *self.trend_questions]
        corrections = holm([question.p_values for question in questions])
        for question, its in zip(questions, corrections, strict=True):
            question.conclude(its)
        self.tests = sum(map(len, corrections))

    def _asked(self) -> tuple[list[Grouping], list[Dates]]:
        groupings, dates = [], []
        for name, cells in self.results.columns.items():
            found = read_dates(name, cells, self.options.dates)
            if found and found.days.nunique() >= FEWEST_DATES:
                dates.append(found)
            else:
                groupings.append(group_by(name, cells))
        if "audience" in map(column_key, self.results.asked) and len(self.results.viewers) < 2:
            self.notes.append("The table was scored for one audience only.")
        if self.options.period and not dates:
            self.notes.append(f"No --by column holds {FEWEST_DATES} or more dates to make a trend.")
        return groupings, dates

    def _suitable(self) -> tuple[list[Grouping], list[Dates]]:
        """The first column that splits the photos usefully, and the first of dates."""
        groupings: list[Grouping] = []
        dates: list[Dates] = []
        most = min(MOST_GROUPS, self.results.rows["face"].count() // 2)
        for name, cells in self.results.columns.items():
            if name == self.results.person_column or column_key(name) in _SETTINGS_OF_A_ROW:
                continue
            try:
                found = read_dates(name, cells, self.options.dates)
            except SetupError as unclear:  # nobody asked for this column, so the rest goes on
                self.notes.append(str(unclear))
                continue
            if found and found.days.nunique() >= FEWEST_DATES:
                dates = dates or [found]
            elif not groupings and 1 < cells.nunique() <= most:
                groupings.append(group_by(name, cells))
        return groupings, dates

    def _sample(self, grouping: Grouping, days: pd.Series | None = None) -> Sample:
        # When people are the groups, each one's photos are the sample.
        person = None if grouping.name == self.results.person_column else self.results.person
        rows = self.census.counted(grouping, days)
        return Sample.of(rows, grouping.codes, self.census.picture, person)

    def _by_group(self, grouping: Grouping) -> ByGroup:
        groups = Groups(self._sample(grouping), grouping.compared)
        labels = grouping.labels[: grouping.compared]
        questions = [
            GroupQuestion(outcome, labels, groups.having(outcome.values))
            for outcome in self.outcomes
        ]
        return ByGroup(grouping, groups.sample, questions if len(labels) > 1 else [])

    def _over_time(self, dates: Dates, groupings: list[Grouping]) -> OverTime:
        period = self.options.period or suitable_period(dates.days.dropna())
        starts = period_starts(dates.days, period)
        days = (dates.days - pd.Timestamp(0)).dt.days.to_numpy(float)

        def questions(grouping: Grouping) -> list[TrendQuestion]:
            sample = self._sample(grouping, dates.days)
            samples = {
                label: sample.where(sample.group == code)
                for code, label in enumerate(grouping.labels[: grouping.compared])
            }
            return [TrendQuestion(outcome, samples, days, starts) for outcome in self.outcomes]

        return OverTime(
            dates.name,
            period,
            int(np.isnan(days[self.sample.rows]).sum()),
            questions(self.whole),
            {each.name: questions(each) for each in groupings if each.compared > 1},
        )

    def _audiences(self) -> Iterator[GroupQuestion]:
        labels = list(map(audience_label, self.results.viewers))
        for trait, outcome in self._scored() if len(labels) > 1 else ():
            yield _on_the_same_faces(outcome, self.sample, labels, trait.scores)

    def _warps(self) -> Iterator[GroupQuestion]:
        """Tables that were joined can hold several warps of the same photos."""
        if not (scored := [each for each in self._scored() if not np.isnan(each[0].warped).all()]):
            return
        shifts = group_by("", self.results.rows["usual_shift"])
        several = shifts.compared > 1
        sample = self._sample(shifts) if several else self.sample
        for code, shift in enumerate(shifts.labels[: shifts.compared] if several else [""]):
            labels = ["original", f"warped {shift}".strip()]
            for trait, outcome in scored:
                both = np.column_stack([outcome.values, over_audiences(trait.warped)])
                yield _on_the_same_faces(outcome, sample.where(sample.group == code), labels, both)

    def _scored(self) -> list[tuple[Trait, Outcome]]:
        traits = {trait.name: trait for trait in self.results.traits}
        return [(traits[each.name], each) for each in self.outcomes if not each.is_distance]


def _on_the_same_faces(
    outcome: Outcome, sample: Sample, labels: list[str], scores: Floats
) -> GroupQuestion:
    """`scores` is (rows, labels)."""
    once, count = sample.with_values(scores.sum(axis=1)), len(labels)
    group = np.repeat(np.arange(count), len(once.rows))
    stacked = Sample(
        np.tile(once.rows, count) * count + group,
        group,
        np.tile(once.picture, count),
        None if once.person is None else np.tile(once.person, count),
    )
    plain = replace(outcome, values=scores.ravel(), variants={}, covariates={})
    return GroupQuestion(plain, labels, Groups(stacked, count))
