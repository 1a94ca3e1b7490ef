"""What a server says of its model."""

from typing import Annotated

from msgspec import Struct, field

from facevalue.schema.common import Basis, ModelVersion, about


class TraitInfo(Struct):
    """A trait that is always understood."""

    name: Annotated[str, about("What to ask for.")]
    basis: Basis
    description: Annotated[str, about("What a high score means.")]
    demographics: Annotated[list[str], about("The viewer's fields that change its score.")]
    warpable: Annotated[bool, about("Whether `warp.shifts` can name it.")]
    adults_only: Annotated[bool, about("Withheld from a face that looks like a child's.")]


class TraitList(Struct):
    """Many other words and phrases are understood too."""

    traits: Annotated[list[TraitInfo], about("Those that are always understood.")]
    default_traits: Annotated[list[str], about("Those of a request that names none.")]


class DemographicField(Struct):
    """One thing that can be said of the viewer: a number, or one of several values."""

    name: Annotated[str, about("Its key in `demographics`.")]
    values: Annotated[list[str], about("The choices; none for a number.")] = field(
        default_factory=list
    )
    minimum: Annotated[float | None, about("A smaller number counts as this.")] = None
    maximum: Annotated[float | None, about("A larger number counts as this.")] = None


class ModelInfo(Struct):
    """The bundle that is being served."""

    model_version: ModelVersion
    encoder: Annotated[str, about("The network that describes a face.")]
    fusion: Annotated[str, about("The model that combines face, trait and viewer.")]
    licence: Annotated[str, about("The terms of the trained weights.")]
    percentile_population: Annotated[str, about("The faces among which percentiles rank.")]
    demographics: Annotated[list[DemographicField], about("What can be said of the viewer.")]
    restricted_topics: Annotated[list[str], about("What it refuses to guess, in any wording.")]
    limits: Annotated[dict[str, int], about("The most that one request may hold.")]
    warnings: Annotated[dict[str, str], about("The warnings that it can raise, in plain words.")]
