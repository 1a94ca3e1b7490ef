"""The answers in sentences, and the numbers as they are printed."""

import math
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from facevalue.report.comparison import Design
from facevalue.report.inference import FEWEST_TO_TEST, Estimate
from facevalue.report.options import Period
from facevalue.report.questions import Answer, Change, Difference, GroupQuestion, TrendQuestion
from facevalue.report.sample import Outcome
from facevalue.report.study import ByGroup, OverTime, Study
from facevalue.report.trend import DAYS_IN, FEWEST_DATES, FEWEST_FOR_TREND

_MINUS = "\u2212"
_MOST_NAMED = 6
_MOST_TRENDS_NAMED = 3
_LARGEST_LOG_RATIO = 9.0


class Sentence(NamedTuple):
    text: str
    found: bool = False
    detail: str = ""

    def parts(self) -> tuple[str, str]:
        """A finding's claim, and the figures after it."""
        claim, opening, figures = self.text.rpartition(" (95% interval")
        return (claim, opening + figures) if opening else (self.text, "")


def listed(items: Iterable[str], word: str = "and", most: int | None = None) -> str:
    names = list(items)
    if most and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def number(value: float, digits: int = 1) -> str:
    """With one more digit where it would otherwise read as zero."""
    digits += bool(value) and not round(value, digits)
    return f"{value:z,.{digits}f}".replace("-", _MINUS)


def named(outcome: Outcome) -> str:
    return f"{outcome.name} (read as {outcome.reading})" if outcome.reading else outcome.name


def level(value: float, outcome: Outcome) -> str:
    return f"{math.exp(value):.2f} m" if outcome.is_distance else f"{value:.1f}"


def amount(value: float, outcome: Outcome) -> str:
    """A difference. Of logarithms, that is a ratio."""
    if outcome.is_distance:
        return number(100 * math.expm1(min(value, _LARGEST_LOG_RATIO)), 0) + "%"
    return number(value)


def interval(estimate: Estimate, alpha: float, outcome: Outcome) -> str:
    return " to ".join(amount(end, outcome) for end in estimate.interval(alpha))


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else "> 0.99" if p > 0.99 else f"= {p:.{3 if p < 0.1 else 2}f}"


def sizes(difference: Difference) -> str:
    first, second = difference.sizes
    return {
        Design.PHOTOS: f"{first:,} and {second:,} photos",
        Design.PEOPLE: f"{first:,} and {second:,} people",
        Design.PAIRED_PHOTOS: f"{first:,} photos, paired",
        Design.PAIRED_PEOPLE: f"{first:,} people, paired",
        Design.FEW_PEOPLE: f"{first:,} and {second:,} photos of the same few people",
    }[difference.design]


def _with_unit(value: float, outcome: Outcome) -> str:
    return amount(value, outcome) + ("" if outcome.is_distance else f" {outcome.unit}")


def _evidence(answer: Answer, outcome: Outcome, *more: str) -> str:
    parts = [f"95% interval {interval(answer.estimate, answer.correction.alpha, outcome)}"]
    if answer.effect_size is not None:
        parts.append(f"effect size {number(answer.effect_size, 2)}")
    return "; ".join([*parts, f"p {p_value(answer.correction.p)}", *more])


def _when_adjusted(answer: Answer, outcome: Outcome) -> str:
    """An adjusted figure can qualify a finding, and never makes one."""
    if not answer.found or not outcome.covariates:
        return ""
    held, alpha = listed(outcome.covariates), answer.correction.alpha
    if not answer.adjusted:
        return f"These photos cannot tell it apart from {held}."
    low, high = answer.adjusted.interval(alpha)
    if low <= 0 <= high:
        verdict = "it is no longer clear"
    else:
        verdict = "it remains" if (low > 0) == (answer.estimate.value > 0) else "it is reversed"
    return (
        f"Adjusted for {held}, {verdict}: {_with_unit(answer.adjusted.value, outcome)} "
        f"({interval(answer.adjusted, alpha, outcome)})."
    )


def comparison(question: GroupQuestion) -> Sentence:
    outcome = question.outcome
    if question.identical:
        return Sentence(f"The scores for {named(outcome)} are identical.")
    if not question.differences:
        return Sentence(f"The groups are too small to test for {named(outcome)}.")
    lead = question.differences[0]
    size, evidence = _with_unit(lead.estimate.value, outcome), _evidence(lead, outcome, sizes(lead))
    if not lead.found:
        closest = "In the closest case" if len(question.p_values) > 1 else "In this sample"
        return Sentence(
            f"No clear difference in {named(outcome)}.",
            detail=f"{closest} “{lead.higher}” is {size} above “{lead.lower}” on {outcome.name}, "
            f"which could be chance ({evidence}).",
        )
    if outcome.is_distance:
        claim = f"The camera seems {size} farther away in “{lead.higher}” than in “{lead.lower}”"
    else:
        claim = f"“{lead.higher}” scores {size} higher than “{lead.lower}” on {named(outcome)}"
    details = [_when_adjusted(lead, outcome)]
    if (tested := len(question.p_values)) > 1:
        details.append(f"Of {tested:,} pairs, {counted(question.found, 'differs', 'differ')}.")
    return Sentence(f"{claim} ({evidence}).", True, " ".join(filter(None, details)))


def too_small(labels: list[str]) -> str:
    names = listed((f"“{each}”" for each in labels), most=_MOST_NAMED)
    return (
        f"{names} {'is' if len(labels) == 1 else 'are'} too small to test: a comparison takes "
        f"{FEWEST_TO_TEST} photos in each group, or {FEWEST_TO_TEST} people where they are named."
    )


def trend(outcome: Outcome, change: Change | None, period: Period, group: str = "") -> Sentence:
    if not change:
        return Sentence(
            f"There is too little to test for a trend in {named(outcome)}: it takes "
            f"{FEWEST_FOR_TREND} photos or people, on {FEWEST_DATES} dates."
        )
    first, last, value = change.trend.first, change.trend.last, change.estimate.value
    span = f"from {period_name(first, period)} to {period_name(last, period)}"
    rate = _with_unit(value * DAYS_IN[period] / (last - first).days, outcome)
    within = ["within people"] * change.trend.within_people
    evidence = _evidence(change, outcome, f"{rate} a {period}", *within)
    moved = ("rose by " if value > 0 else "fell by ") + _with_unit(value, outcome).lstrip(_MINUS)
    if not change.found:
        return Sentence(
            f"No clear rise or fall in {named(outcome)}.",
            detail=f"In this sample it {moved} {span}, which could be chance ({evidence}).",
        )
    subject = "camera distance" if outcome.is_distance else f"the score for {named(outcome)}"
    subject = f"In “{group}”, {subject}" if group else subject[0].upper() + subject[1:]
    return Sentence(
        f"{subject} {moved} {span} ({evidence}).", True, _when_adjusted(change, outcome)
    )


def period_name(day: date, period: Period) -> str:
    if period is Period.WEEK:
        return f"{day.day} {day:%b %Y}"
    return f"{day:%b %Y}" if period is Period.MONTH else str(day.year)


def answers(study: Study) -> dict[str, list[Sentence]]:
    """What the report leads with, under the title of each section."""
    found = {f"By {each.grouping.name}": _of_groups(each) for each in study.by_group}
    found |= {f"Over time: {each.name}": list(_of_time(each)) for each in study.over_time}
    found["By audience"] = _summed_up(
        study.audiences, ": the viewer fields in which the audiences differ have no effect there"
    )
    found["The warp"] = _summed_up(study.warps)
    return {title: sentences for title, sentences in found.items() if sentences}


def _of_groups(section: ByGroup) -> list[Sentence]:
    if not section.questions:
        return [
            Sentence(f"There is nothing to compare: {section.grouping.name} has no two groups.")
        ]
    return _summed_up(section.questions)


def _summed_up(questions: list[GroupQuestion], why_identical: str = "") -> list[Sentence]:
    tested = {each: comparison(each) for each in questions if each.differences}
    sentences = [sentence for sentence in tested.values() if sentence.found]
    unclear = [each for each, sentence in tested.items() if not sentence.found]
    if unclear:
        names = listed((named(each.outcome) for each in unclear), "or")
        detail = "" if sentences else tested[unclear[0]].detail
        sentences.append(Sentence(f"No clear difference in {names}.", detail=detail))
    if same := [named(each.outcome) for each in questions if each.identical]:
        sentences.append(Sentence(f"The scores for {listed(same)} are identical{why_identical}."))
    always = [
        label
        for label in (questions[0].too_small if questions else ())
        if all(label in each.too_small for each in questions)
    ]
    if always:
        sentences.append(Sentence(too_small(always)))
    if tested and (untested := [each for each in questions if each.too_small == each.labels]):
        sentences += map(comparison, untested)
    return sentences


def _of_time(section: OverTime) -> Iterator[Sentence]:
    overall = [
        (each, trend(each.outcome, next(iter(each.changes.values()), None), section.period))
        for each in section.overall
    ]
    yield from (sentence for _, sentence in overall if sentence.found)
    if flat := [named(each.outcome) for each, said in overall if each.changes and not said.found]:
        yield Sentence(f"Over all photos, no clear rise or fall in {listed(flat, 'or')}.")
    if not any(each.changes for each in section.overall):
        yield from (sentence for _, sentence in overall[:1])
    for questions in section.by_group.values():
        for question in questions:
            yield from _largest_changes(question, section.period)


def _largest_changes(question: TrendQuestion, period: Period) -> Iterator[Sentence]:
    found = [(label, each) for label, each in question.changes.items() if each.found]
    found.sort(key=lambda each: -abs(each[1].estimate.value))
    for label, change in found[:_MOST_TRENDS_NAMED]:
        yield trend(question.outcome, change, period, label)
    if more := len(found[_MOST_TRENDS_NAMED:]):
        yield Sentence(f"It also changed in {counted(more, 'other group')}.", True)
