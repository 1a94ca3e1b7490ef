"""Plain names for the two ends of a scale, where its own name and "not" would not do."""

_POLES = {
    "age": ("old", "young"),
    "gender": ("masculine", "feminine"),
    "weight": ("heavy", "thin"),
    "hair-color": ("dark-haired", "light-haired"),
    "long-haired": ("long-haired", "short-haired"),
    "curly-haired": ("curly-haired", "straight-haired"),
    "outdoors": ("outdoors", "indoors"),
    "looks-like-you": ("looks-like-you", "looks unlike you"),
    "leader": ("leader", "not a leader"),
    "bearded": ("bearded", "beardless"),
    "formal": ("formal", "casually dressed"),
    "wearing-glasses": ("wearing-glasses", "without glasses"),
    "wearing-makeup": ("wearing-makeup", "without makeup"),
    "wearing-a-hat": ("wearing-a-hat", "without a hat"),
}
_NAMES = {
    label: name
    for scale, poles in _POLES.items()
    for label, name in zip((scale, f"not {scale}"), poles, strict=True)
}


def with_poles_named(label: str) -> str:
    """As "feminine and young" for "not gender and not age"."""
    return " and ".join(_NAMES.get(part, part) for part in label.split(" and "))
