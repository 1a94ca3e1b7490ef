"""Text with its case, accents and invisible marks taken out, so that spellings compare equal."""

import re
import unicodedata
from functools import lru_cache


def plain(text: str) -> str:
    if text.isascii():
        return text.replace("`", "'").lower()
    decomposed = unicodedata.normalize("NFKD", re.sub("[\u2018\u2019\u00b4`]", "'", text))
    visible = (each for each in decomposed if unicodedata.category(each) not in ("Mn", "Cf"))
    return "".join(visible).casefold()


@lru_cache(1024)
def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", plain(text)).strip("-")
