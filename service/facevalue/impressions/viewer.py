"""The viewer's demographics as the fusion model's third input. All zeros is the average viewer."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import msgspec

from facevalue.errors import InvalidRequestError
from facevalue.files.tables import parse_number
from facevalue.impressions.regions import is_country, region_of
from facevalue.impressions.spelling import slug
from facevalue.schema import DemographicField, Demographics

OTHER_FIELD_NAMES = {"sex": "gender", "gender": "sex", "country": "region"}
_GENDERS = dict.fromkeys(("f", "w", "woman", "women", "girl", "lady", "females"), "female") | (
    dict.fromkeys(("m", "man", "men", "boy", "guy", "males"), "male")
)
_GENDER_FIELDS = ("gender", "sex")
_OLDEST_AGE = 125
# A column of ratings called `rater_age` becomes the field `age`, and answers to both.
_WHOSE = re.compile(r"^(viewer|rater|participant)-")


class ViewerField(msgspec.Struct, frozen=True):
    """Either categories (`values`), one-hot, or a number, as a ramp between each pair of `knots`.

    `centre` is the training viewers' mean of those features.
    """

    name: str
    centre: list[float]
    values: list[str] = []
    knots: list[float] = []

    def features(self, value: str | float) -> list[float] | None:
        """None for a value that is allowed but that the training data says nothing about."""
        if self.knots:
            number = self._number(value)
            ramps = ((number - low) / (high - low) for low, high in pairwise(self.knots))
            return self._centred(min(max(each, 0), 1) for each in ramps)
        category = category_of(self.name, value)
        if category not in self.values and self.name == "region":
            category = region_of(category) or category
        if category in self.values:
            return self._centred(each == category for each in self.values)
        if self.name in _GENDER_FIELDS or (self.name == "region" and is_country(category)):
            return None
        countries = " or a country" if self.name == "region" else ""
        raise InvalidRequestError(
            f"`demographics.{self.name}` must be one of {', '.join(self.values)}{countries}."
        )

    def describe(self) -> DemographicField:
        limits = (self.knots[0], self.knots[-1]) if self.knots else (None, None)
        return DemographicField(self.name, self.values, *limits)

    def _centred(self, features: Iterable[float]) -> list[float]:
        return [each - centre for each, centre in zip(features, self.centre, strict=True)]

    def _number(self, value: str | float) -> float:
        try:
            number = parse_number(
                re.sub(r"\s*(y|yo|yrs?|years?)( old)?\s*$", "", str(value).lower())
            )
        except ValueError:
            number = math.nan
        if self.name == "age" and not 0 <= number <= _OLDEST_AGE:
            raise InvalidRequestError(f"`demographics.age` must be 0 to {_OLDEST_AGE} years.")
        if math.isnan(number):
            raise InvalidRequestError(f"`demographics.{self.name}` must be a number.")
        return number


def category_of(field: str, value: str | float) -> str:
    text = slug(value if isinstance(value, str) else f"{value:g}")
    return _GENDERS.get(text, text) if field in _GENDER_FIELDS else text


@dataclass(frozen=True)
class Viewer:
    features: list[float]
    fields: frozenset[str]


def field_named(fields: Sequence[ViewerField], name: str) -> ViewerField:
    by_name = {slug(field.name): field for field in fields}
    bare = _WHOSE.sub("", slug(name))
    names = (slug(name), bare, OTHER_FIELD_NAMES.get(bare))
    field = next((by_name[each] for each in names if each in by_name), None)
    if field is None:
        known = ", ".join(each.name for each in fields) or "none"
        raise InvalidRequestError(f"Unknown demographic field `{name}`. This model has: {known}.")
    return field


def encode_viewer(fields: Sequence[ViewerField], demographics: Demographics | None) -> Viewer:
    given: dict[str, list[float]] = {}
    for name, value in (demographics or {}).items():
        field = field_named(fields, name)
        if value is None or not str(value).strip() or (features := field.features(value)) is None:
            continue
        if given.setdefault(field.name, features) != features:
            raise InvalidRequestError(f"`demographics` gives `{field.name}` twice, differently.")
    parts = [given.get(field.name, [0.0] * len(field.centre)) for field in fields]
    return Viewer([each for part in parts for each in part], frozenset(given))
