"""False findings stay at 5%, real differences are found, and the figures are SciPy's."""

import numpy as np
import pytest
from scipy import stats

from facevalue.report.comparison import Design, Groups
from facevalue.report.inference import ALPHA, holm, mean_of, slope
from facevalue.report.sample import Sample
from facevalue.report.trend import trend_of


def groups_of(sizes, person=None):
    group = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(len(group))
    return Groups(Sample(rows, group, rows, person), len(sizes))


def share_found(trials, p_values):
    """The share of trials in which the report would announce something."""
    random = np.random.default_rng(0)
    found = (
        any(each.p <= ALPHA for question in holm(p_values(random)) for each in question)
        for _ in range(trials)
    )
    return sum(found) / trials


def at_most_5_percent(trials, p_values):
    return share_found(trials, p_values) <= stats.binom.ppf(0.99, trials, ALPHA) / trials


def p_of(groups, values):
    return [each.p for each in groups.differences(values, groups.pairs)]


@pytest.mark.parametrize("count", [2, 3, 5, 12, 30])
def test_false_findings_stay_at_5_percent_for_any_number_of_groups(count):
    groups = groups_of([20] * count)
    assert at_most_5_percent(200, lambda random: [p_of(groups, random.normal(size=20 * count))])


@pytest.mark.parametrize(
    ("sizes", "spreads", "skewed"),
    [
        ([8, 80], [3, 1], False),
        ([5, 200], [1, 1], True),
        ([30, 300], [3, 1], True),
        ([5, 8, 20, 200] * 3, [3, 1, 2] * 4, True),
    ],
)
def test_and_for_unequal_sizes_and_spreads_and_for_skew(sizes, spreads, skewed):
    groups, spread = groups_of(sizes), np.repeat(spreads, sizes)

    def p_values(random):
        draws = (
            random.exponential(size=len(spread)) - 1 if skewed else random.normal(size=len(spread))
        )
        return [p_of(groups, draws * spread)]

    assert at_most_5_percent(300, p_values)


def test_and_for_tiny_groups_of_a_trait_that_is_there_or_not():
    groups = groups_of([5] * 20)

    def p_values(random):
        return [p_of(groups, 90 * random.integers(2, size=100) + random.random(100))]

    assert at_most_5_percent(100, p_values)


def test_and_over_several_traits_and_columns():
    columns = [groups_of([30, 30]), groups_of([10] * 6)]

    def p_values(random):
        return [p_of(groups, random.normal(size=60)) for groups in columns for _ in range(4)]

    assert at_most_5_percent(100, p_values)


@pytest.mark.parametrize(
    ("person", "design"),
    [
        (np.arange(120) // 10, Design.PEOPLE),
        (np.arange(120) % 12, Design.PAIRED_PEOPLE),
        (np.repeat([0, 1, 0, 1], [50, 10, 10, 50]), Design.FEW_PEOPLE),
    ],
)
def test_people_who_recur_make_no_finding_and_hide_none(person, design):
    groups = groups_of([60, 60], person)
    assert [pair.design for pair in groups.pairs] == [design]

    def p_values(random, shift=0):
        values = 3 * random.normal(size=12)[person] + random.normal(size=120)
        return [p_of(groups, values + shift * groups.sample.group)]

    assert at_most_5_percent(200, p_values)
    if design is not Design.PEOPLE:
        assert share_found(40, lambda random: p_values(random, 1)) > 0.85


def test_one_group_of_twelve_that_differs_is_found():
    groups = groups_of([20] * 12)
    shift = 1.2 * (groups.sample.group == 0)
    assert share_found(60, lambda random: [p_of(groups, random.normal(size=240) + shift)]) > 0.85


@pytest.mark.parametrize("alike", ["nothing", "a month's photos", "a person's photos"])
def test_no_trend_is_made_up_and_a_real_one_is_found(alike):
    rows, days = np.arange(240), np.arange(240) * 3.0
    sample = Sample(rows, rows * 0, rows, rows // 12 if alike == "a person's photos" else None)

    def p_values(random, rise=0):
        shared = random.normal(size=24)[rows // 12] * (alike != "nothing")
        values = random.normal(size=240) + shared + rise * days / days[-1]
        return [[trend_of(sample, days, values, []).change.p]]

    assert at_most_5_percent(200, p_values)
    assert share_found(40, lambda random: p_values(random, 1 if alike == "nothing" else 3)) > 0.8


def test_two_groups_get_scipys_p_value_and_interval():
    first, second = np.random.default_rng(0).normal([[1], [0]], [[2], [1]], (2, 8))
    for person, expected in (
        (None, stats.ttest_ind(first, second, equal_var=False)),
        (np.arange(16) % 8, stats.ttest_rel(first, second)),
    ):
        groups = groups_of([8, 8], person)
        (found,) = groups.differences(np.concatenate([first, second]), groups.pairs)
        assert (found.p, *found.interval()) == pytest.approx(
            (expected.pvalue, *expected.confidence_interval())
        )


def test_a_slope_is_least_squares_and_never_surer_than_scipys():
    random = np.random.default_rng(0)
    x, other, noise = random.normal(size=(3, 400))
    rows, y = np.arange(400), 2 * x + noise
    found = slope(y, x, np.empty((400, 0)), rows * 0, rows)
    expected = stats.linregress(x, y)
    assert found.value == pytest.approx(expected.slope)
    assert 1.96 * expected.stderr < found.margin() < 2.3 * expected.stderr
    confounded = slope(y + 5 * (x + other), x, (x + other)[:, None], rows * 0, rows)
    assert confounded.value == pytest.approx(2, abs=0.2)
    assert slope(y, x, x[:, None], rows * 0, rows) is None


def test_holm_steps_down_and_weighs_questions_alike():
    corrected = holm([[0.01], [0.04], [0.002, 0.5], []])
    assert [each.p for its in corrected for each in its] == pytest.approx([0.025, 0.06, 0.012, 0.5])


def test_an_interval_leaves_out_zero_exactly_where_there_is_a_finding():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(30):
        questions = [[mean_of(random.normal(0.8, 1, 12)) for _ in range(n)] for n in (1, 1, 3)]
        corrected = holm([[each.p for each in its] for its in questions])
        for its, corrections in zip(questions, corrected, strict=True):
            for estimate, (alpha, p) in zip(its, corrections, strict=True):
                verdicts.add((p <= ALPHA, abs(estimate.value) > estimate.margin(alpha)))
    assert verdicts == {(True, True), (False, False)}
