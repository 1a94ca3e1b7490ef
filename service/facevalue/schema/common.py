"""What several parts of the schema share."""

from typing import Annotated, Any, Literal

from msgspec import Meta


def about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


Basis = Annotated[
    Literal["rated", "inferred"],
    about("`rated` if people rated this very trait, or `inferred` from related ones."),
]
ModelVersion = Annotated[str, about("Changes whenever the model's files do.")]
EchoedId = Annotated[str | None, about("The request's `id`.")]
