"""The English around a trait word: framing, negation and joining."""

import re
from typing import TypeAlias

from facevalue.impressions.spelling import plain

Words: TypeAlias = tuple[str, ...]

FILLER = frozenset(
    """a an the this that he she they it him her them his their my your our i you we me us one
    someone somebody anyone person people individual man woman guy girl lady fellow bloke type
    who whom which is are am was be been being seem seems seeming seemed look looks looking looked
    appear appears appearing appearance come comes across as face faced facial expression features
    eyes vibe vibes aura air impression perceived apparent level score rating how does do did has
    have had having with of in at to for would could can will should might may probably likely
    definitely very really quite rather so too extremely highly super somewhat fairly slightly bit
    totally truly especially particularly incredibly deeply genuinely naturally overly more most
    all much always often generally overall high full lots lot personality nature
    natured character demeanor demeanour manner sense kinda sorta ever any just even want
    absolutely completely utterly seriously terribly awfully remarkably exceptionally
    total complete absolute lowkey highkey hella af asf literally actually basically honestly tbh
    ngl fr lol omg damn damned darn freaking frickin fucking fuckin effing uber ultra mega extra
    maybe perhaps possibly enough still gives coded ish someones rate rated degree amount
    perception typically usually himself herself themselves""".split()
)
# These have a meaning of their own, but before an adjective they only strengthen it: "stupid hot".
INTENSIFIERS = frozenset(
    """stupid dumb crazy mad wicked dead deadly deadass scary insane bloody real proper pure filthy
    stinking bare wildly madly insanely crazily stupidly ridiculously dangerously disgustingly
    painfully sinfully obscenely blindingly unfairly""".split()
)
_SHORT_ADJECTIVES = """hot cute fine fit handsome smart clever bright sharp dumb rich poor nice good
    bad kind sweet mean evil cool chill calm sad weird odd rude cold warm strong tough weak brave
    young old fat thin slim fun sus honest humble polite mature"""
_ADJECTIVE = re.compile(
    r".*(y|ful|ous|ive|[ae]nt|ble|ed|ing|al|ic|ish|less|ate)|" + "|".join(_SHORT_ADJECTIVES.split())
)
# Other adverbs of manner leave a trait as it is: "quietly confident".
REVERSING_ADVERBS = frozenset(
    """poorly badly ill falsely rarely insufficiently inadequately questionably doubtfully
    supposedly allegedly superficially deceptively minimally formerly wrongly negatively
    mentally morally financially""".split()
)
# "A friendly smile" is about being friendly.
BEARERS = frozenset(
    """smile grin smirk stare gaze glance energy attitude presence disposition temperament mindset
    mind minded spirit soul streak behavior behaviour mood countenance bearing material factor
    potential quality qualities tendencies skills dude chap lad boy kid gal folks men women guys
    girls human friend neighbor neighbour colleague coworker stranger""".split()
)
# Words before these say only what kind: "payroll manager".
JOB_TITLES = frozenset(
    """engineer developer designer director manager teacher professor analyst officer consultant
    researcher scientist doctor surgeon nurse therapist lawyer driver technician artist writer
    coach instructor advisor specialist executive administrator student""".split()
)
NEGATORS = frozenset(
    """not no non never neither nor hardly barely scarcely without lack lacks lacking low less
    least zero unlikely unable incapable devoid rarely seldom insufficiently un anti""".split()
)
# "bad listener" is read as "not good listener"; a sentence encoder would barely tell them apart.
OPPOSITE_MODIFIERS = (
    dict.fromkeys("bad poor terrible awful lousy worst useless hopeless".split(), "good")
    | dict.fromkeys(("hard", "difficult", "impossible"), "easy")
    | dict.fromkeys(("badly", "poorly"), "well")
)
NEGATING_PREFIXES = ("un", "dis", "non", "in", "im", "ir", "il", "under", "anti")
CONJUNCTIONS = frozenset(("and", "but", "yet", "or", "nor", "than", "vs", "versus"))

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(is|are|was|do|does|did|would|could|should|has|have|ai)n'?t\b", r"\1 not"),
        (r"'d\b|(?<=\byou)d\b|(?<=\bi)d\b", " would"),
        (r"'ll\b", " will"),
        (r"'(s|re|m|ve)\b", ""),
        (r"[&+,;]", " and "),
        (r"[\W_]+", " "),
        (
            r"\b(anything but|far from|opposite of|nowhere near|short on|last person|no longer)\b",
            "not",
        ),
        (r"\b(look|looks|seem|seems|looking) like (?!(me|you|myself|us)$)", r"\1 "),
        (r"\b(kind|sort) of\b|\ba (little|tad|touch)\b|\blow key(?= \w)", "somewhat"),
        (r"(?<=\w )as (hell|heck|fuck|shit|can be)$|\bhigh key(?= \w)", "very"),
        (r"^it (is )?giving |^giving (?=.* (vibes?|energy)$)", ""),
        (r"\bnot (only|just)\b|\b(could|can) not be more\b", "very"),
        (r"\bless than\b", "not"),
        (r"\bmore than\b|\b(drop dead|straight up)(?= \w)", "very"),
        (r"\band (and|but|yet|or)\b", r"\1"),
    )
]


def seems_an_adjective(word: str) -> bool:
    return bool(_ADJECTIVE.fullmatch(word))


def is_code(text: str) -> bool:
    """Markup, an address or a bare number: a sentence encoder would find it a meaning by chance."""
    return bool(re.search(r"[<>{}=\\|@$]|://|\w\(", text)) or not any(map(str.isalpha, text))


def words_of(text: str) -> Words:
    text = plain(text).strip()
    if text.isalpha() and not text.endswith(("t", "d")):  # no rewrite applies, and most are such
        return (text,)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text).strip()
    return tuple(text.split())


def phrases_in(listed: str) -> list[Words]:
    return [words for phrase in listed.split(",") if (words := words_of(phrase))]


def content_of(words: Words) -> Words:
    content = tuple(word for word in words if word not in FILLER)
    # "pretty smart" is about being smart.
    return tuple(word for word in content[:-1] if word != "pretty") + content[-1:]
