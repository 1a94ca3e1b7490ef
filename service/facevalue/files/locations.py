"""Where a file is: a local path, a URL, or a member of a ZIP archive. And how that is shown."""

import os
import posixpath
import re
import unicodedata
from urllib.parse import quote, unquote, urljoin

_URL = re.compile(r"[a-zA-Z][\w+.-]+://")
_LINK = re.compile(r"(https?://[^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.IGNORECASE | re.DOTALL)
_ANY_URL = re.compile(r"[a-zA-Z][\w+.-]{1,20}://[^\s\"'<>]+")
# A link's user may be a token. Elsewhere it can be part of the address, as Azure's container is.
_LINK_USER = re.compile(r"^(https?://)[^/?#]*@", re.IGNORECASE)
_PASSWORD = re.compile(r"^([^/]*//)[^/:@]*:(?!\d+/).*?@(?=[^/@]*(/|$))")
_SESSION_IN_PATH = re.compile(r";\w*sess\w*=[^/;]*", re.IGNORECASE)
# These prove a right to a file, and play no part in saying which.
_PROOF = re.compile(
    r"x-(amz|goog|oss|ms)-.*|.*(signature|pass|pwd|secret|credential|expir).*|sig|hmac|policy"
    r"|key-pair-id|(aws|oss)accesskeyid|googleaccessid|s[tepvr]|spr|sk(oid|tid|[tesv])"
)
_SECRET = re.compile(
    r".*(token|key|auth|sess|jwt|code|ticket|access|hash|login).*|p?sid|pin|pw|otp"
)
_HARMLESS_NAME = re.compile(
    r"(.*[_-])?(id|name|file|path|photo|image|img|format|size|width|height)|filename|gid|output"
)
_HARMLESS_VALUE = re.compile(r"\d{0,12}|[\w.-]{,4}")
_LONGEST_STEM_BYTES = 150


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def is_link(path: str) -> bool:
    return path[:8].lower().startswith(("http://", "https://"))


def locate(path: str) -> str:
    return path if is_url(path) else os.path.abspath(os.path.expanduser(path))


def name_of(location: str) -> str:
    """The file's own name, with no folder and no query."""
    if link := _LINK.match(location):
        path, member = unquote(_SESSION_IN_PATH.sub("", link[2])), link[4]
        return posixpath.basename(member if member and is_zip_name(path) else path)
    return posixpath.basename(location) if is_url(location) else os.path.basename(location)


def stem_of(location: str) -> str:
    """The start of a name for a file that is made from this one."""
    stem = os.path.splitext(name_of(location))[0]
    if is_url(location):
        stem = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", stem).lstrip(".")
    return stem.encode(errors="replace")[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "photo"


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def inside(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if is_url(folder) else os.path.join(folder, name)


def beside(table: str, path: str) -> str:
    """Where a path in a table points: relative ones start at the table's own folder."""
    if not path or is_url(path):
        return path
    forward = path.replace("\\", "/")
    if is_link(table):
        return urljoin(table, quote(forward, safe="/%?=&+,;@"))
    if is_url(table):
        scheme, _, rest = table.partition("://")
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(rest), forward))
        return forward if posixpath.isabs(forward) else f"{scheme}://{joined}"
    folder = os.path.dirname(table)
    literal = forward != path and os.path.lexists(os.path.join(folder, path))
    joined = os.path.normpath(os.path.join(folder, path if literal else forward))
    return joined if joined.isascii() else existing_spelling(joined)


def existing_spelling(location: str) -> str:
    """An accent can be stored in two ways, and a Mac and a spreadsheet may not agree."""
    forms = (unicodedata.normalize(form, location) for form in ("NFC", "NFD"))
    return next((each for each in (location, *forms) if os.path.exists(each)), location)


def shown(location: str) -> str:
    """Without a URL's password, and with only the part of its query that is surely no secret."""
    if "://" not in location:
        return location
    return _without(location, hide_unknown=True)


def shown_text(text: str) -> str:
    """Prose or a cell, without the plain secrets of any URL in it."""
    if "://" not in text:
        return text
    return _ANY_URL.sub(lambda url: _without(url[0], hide_unknown=False), text)


def shown_relative(link: str) -> str:
    """The same for a link that is relative to another, such as `1.jpg?token=x`."""
    stand_in = "http://host/"
    return shown(link) if is_url(link) else shown(stand_in + link).removeprefix(stand_in)


def hidden_query(location: str) -> str:
    """What `shown` leaves out that may still say which file is meant."""
    link = _LINK.match(location)
    parts = link[3].split("&") if link else []
    return "&".join(
        part for part in parts if _is_hidden(part, True) and not _PROOF.fullmatch(_key_of(part))
    )


def _without(location: str, *, hide_unknown: bool) -> str:
    if not is_url(location):
        return location
    location = _PASSWORD.sub(r"\1", _LINK_USER.sub(r"\1", location))
    if not (link := _LINK.match(location)):
        return location
    host, path, query, fragment = link.groups()
    query = "&".join(part for part in query.split("&") if not _is_hidden(part, hide_unknown))
    if not is_zip_name(path) and (hide_unknown or "=" in fragment):
        fragment = ""
    return (
        host
        + _SESSION_IN_PATH.sub("", path)
        + (query and f"?{query}")
        + (fragment and f"#{fragment}")
    )


def _key_of(part: str) -> str:
    return unquote(part.partition("=")[0]).lower()


def _is_hidden(part: str, hide_unknown: bool) -> bool:
    key, value = _key_of(part), unquote(part.split("=", 1)[-1])
    if _PROOF.fullmatch(key) or _SECRET.fullmatch(key) or re.search(r"[?;].*=|://.*@", value):
        return True
    return hide_unknown and not (_HARMLESS_NAME.fullmatch(key) or _HARMLESS_VALUE.fullmatch(value))
