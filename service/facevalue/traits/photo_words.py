"""Words about the photo, or about what is literally in it. They say nothing of character."""

import tomllib
from functools import cache

from facevalue.traits.dictionary import WORDS_FOLDER
from facevalue.traits.wording import NEGATORS, Words, content_of, phrases_in

ANY_MEASURE = "`measures` and `warnings`"
PHOTO_NOUNS = frozenset(
    """photo photos photograph picture pictures pic image shot snapshot headshot portrait selfie
    pfp avatar background tones colors colours""".split()
)
_THINGS = PHOTO_NOUNS | frozenset(
    """eye eyes eyed eyebrows brows eyelashes lashes nose nosed lips lipped mouth teeth tooth ears
    chin jaw jawline cheeks cheekbones forehead neck hair haired beard glasses frames shirt dress
    jacket coat suit tie top sweater clothes clothing hat cap lipstick wall""".split()
)
# Said of a person these are traits, or restricted; said of a thing they are meant literally.
_LITERAL = frozenset(
    """black white brown dark pale tan light red blue green yellow pink purple orange grey gray
    bright dim dull sharp thick thin fat heavy slim large big small little long short wide narrow
    deep dense straight crooked flat round square smooth rough fine loose tight open closed shut
    plain greasy oily clear crisp""".split()
)
_LITERAL_OF_PHOTOS = _LITERAL | frozenset(
    """good bad nice great poor terrible awful horrible lovely beautiful pretty ugly stunning best
    better worst perfect decent old new warm cold cool soft hard harsh natural fake real authentic
    genuine original candid clean dirty messy busy vibrant rich gloomy sunny moody dramatic
    artistic creative boring interesting vivid neutral
    distracting""".split()
)


@cache
def photo_phrases() -> dict[Words, str]:
    """Each with the part of a face's answer that tells of it."""
    listed = tomllib.loads((WORDS_FOLDER / "photo.toml").read_text("utf-8"))
    return {words: field for field, phrases in listed.items() for words in phrases_in(phrases)}


def is_literal(words: Words) -> bool:
    """As "sharp picture" and "white shirt" are, unlike "friendly picture"."""
    described = set(content_of(words)) - _THINGS - NEGATORS
    literal = _LITERAL if PHOTO_NOUNS.isdisjoint(words) else _LITERAL_OF_PHOTOS
    return bool(described) and described <= literal and not _THINGS.isdisjoint(words)


def field_for(words: Words) -> str:
    """What tells of a literal phrase, if anything does."""
    if "eyes" in words and not {"open", "closed", "shut"}.isdisjoint(words):
        return photo_phrases()["eyes", "open"]
    return "" if PHOTO_NOUNS.isdisjoint(words) else ANY_MEASURE
