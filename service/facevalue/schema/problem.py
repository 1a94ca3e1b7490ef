"""How a failure is told."""

from typing import Annotated, Literal

from msgspec import Struct, field

from facevalue.schema.common import about


class RefusedTrait(Struct):
    """A trait that gets no score."""

    trait: Annotated[str, about("As it was asked.")]
    code: Annotated[
        Literal["unknown_trait", "restricted_trait"],
        about("Whether it was not understood, or is something that the model will not guess."),
    ]
    suggestions: Annotated[list[str], about("Traits to ask for instead.")]
    reason: Annotated[str, about("Why, in a sentence for people.")] = ""


class Problem(Struct, omit_defaults=True):
    """An RFC 9457 problem document."""

    type: Annotated[str, about("A URI for the kind of problem.")]
    title: Annotated[str, about("The kind, in a few words.")]
    status: Annotated[int, about("The HTTP status.")]
    code: Annotated[str, about("The kind, for programs. It is stable.")]
    detail: Annotated[str, about("What went wrong, for people.")]
    traits: Annotated[list[RefusedTrait], about("Every trait that was refused.")] = field(
        default_factory=list
    )
