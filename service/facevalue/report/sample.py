"""The numbers that are compared, for the faces that count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevalue.arrays import Floats, Indices
from facevalue.report.results import Results


@dataclass(frozen=True, eq=False)
class Outcome:
    """A trait's score, or the logarithm of the camera's distance. NaN where there is none."""

    name: str
    unit: str
    values: Floats
    variants: dict[str, Floats]  # the same for each audience, and after the warp
    covariates: dict[str, Floats]  # what an adjusted difference holds equal
    reading: str | None = None

    @property
    def is_distance(self) -> bool:
        return self.unit == "%"


@dataclass(frozen=True)
class Sample:
    rows: Indices  # into the outcomes
    group: Indices
    picture: Indices
    person: Indices | None  # a photo that names nobody shows a person of its own

    @classmethod
    def of(
        cls, rows: Indices, group: Indices, picture: Indices, person: Indices | None
    ) -> "Sample":
        """`group`, `picture` and `person` are given for every row of the results."""
        if person is None or (person[rows] < 0).all():
            return cls(rows, group[rows], picture[rows], None)
        everyone = np.where(person < 0, person.max() + 1 + picture, person)
        return cls(rows, group[rows], picture[rows], everyone[rows])

    def where(self, chosen: np.ndarray) -> "Sample":
        person = None if self.person is None else self.person[chosen]
        return Sample(self.rows[chosen], self.group[chosen], self.picture[chosen], person)

    def with_values(self, values: Floats) -> "Sample":
        given = ~np.isnan(values[self.rows])
        return self if given.all() else self.where(given)

    @property
    def unit(self) -> Indices:
        """What is taken to be independent."""
        return self.picture if self.person is None else self.person


def outcomes_of(results: Results) -> list[Outcome]:
    """Audiences' scores are nearly the same numbers, so they are tested once, on their mean."""
    rows, faces = results.rows, results.rows["face"].notna()
    size = rows["frame_share"] if "frame_share" in results.recorded else rows["box_width"] ** 2
    measures = {
        "smile": rows["smile"],
        "face size": np.log(size.clip(lower=1e-4)),  # a share is rounded, at worst to 0
        "distance": np.log(rows["distance_m"]),
    }
    # The few faces without a measure count as average on it.
    covariates = {
        name: values.fillna(values.mean()).where(faces).to_numpy()
        for name, values in measures.items()
        if values.notna().any()
    }
    outcomes = []
    for trait in results.traits:
        variants = {}
        if len(results.viewers) > 1:
            variants = dict(zip(map(audience_label, results.viewers), trait.scores.T, strict=True))
        if not np.isnan(trait.warped).all():
            variants["the warped copies"] = over_audiences(trait.warped)
        values = over_audiences(trait.scores)
        outcomes.append(
            Outcome(trait.name, trait.unit, values, variants, covariates, trait.reading)
        )
    if "distance" in covariates:
        others = {name: values for name, values in covariates.items() if name != "distance"}
        outcomes.append(Outcome("camera distance", "%", covariates["distance"], {}, others))
    return outcomes


def audience_label(name: str) -> str:
    return name or "(no name)"


def over_audiences(scores: Floats) -> Floats:
    return np.asarray(pd.DataFrame(scores).mean(axis=1), float)


def columns_at(columns: list[Floats], rows: Indices) -> Floats:
    """(rows, columns), even of none."""
    return np.array([each[rows] for each in columns]).reshape(len(columns), len(rows)).T
