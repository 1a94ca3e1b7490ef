"""The traits that a child's face is not scored on: appeal, and anything sexual or romantic.

The rule is here and not in a bundle's word lists, so that it holds for every bundle.
"""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from facevalue.arrays import Floats
from facevalue.traits.languages import translations
from facevalue.traits.sentences import SentenceEncoder
from facevalue.traits.vocabulary import Vocabulary, embed_words
from facevalue.traits.wording import Words, content_of, words_of

# The vocabulary's concepts whose every phrase, for or against, is about appeal.
_CONCEPTS = ("attractive", "cute", "dateable", "flirtatious")
_WORD_STARTS = """[a-z]*sex att?rac?[kt] beaut handsome pretti gorgeous ugl[iy] flirt coquet romanc
    romantic seduc sensu[ao] sultr erotic arous allur desirab lust(?!er|re) lasciv lewd lecher libid
    horn[iy] kink fetish porn nud(?:e|it) naked virgin chast promisc slut whor[ei] skank fuck(?!ing)
    shagg?ab bangab bedd?ab smashab kiss smooch snog dat(?:e?ab|ing) marri marry wife wives husband
    hubby spous bride bridal boyfriend girlfriend fianc soulmate amorous intima(?:te|cy) viril nubil
    voluptu curvaceous busty buxom raunch risque provocativ salaci titillat tantali[sz] vixen
    temptress loli nymph jailbait milf dilf thicc womani[sz][ei] playboy casanova philander adulter
    faithful monogam fertil tinder hookup swoon smitten infatuat irresistib ravish bewitch beguil
    enchant entic glamo rizz cuck exhibitionis masochis slinky zaftig""".split()
_WHOLE_WORDS = """hot(?!.head|.temper) hawt hott(?:er|est|ie|ness) cute(?:r|st|ness)? att
    appeal(?:ing)? lovers? in.love love.(?:life|interest|making) mak(?:e|ing).(?:love|out) in.bed
    to.bed bedroom sleep(?:s|ing)?.(?:with|around) hook(?:ing|s)?.up turn(?:s|ed)?.(?:me.|you.)?on
    one.night.stand dates? mates? mating crush fling affair cheat(?:er|s)? partner relationships?
    passion(?:ate)? naughty frisky randy saucy steamy racy curvy shapely tempting teas(?:e|ing)
    thirst(?:y|.trap) babe stud hunk prud(?:e|ish) fanc(?:y|ied).(?:them|him|her) desire smash
    swipe pleasure bdsm plain looks.(?:good|great|nice|fine|bad)$
    (?:nice|good|great|fine|pleasant|bad).(?:face|looking|looks|body|figure)
    ^(?:easy|loose|tight|juicy|spicy|dommy|subby|daddy|mommy)$""".split()
_WORDS = re.compile(
    rf"\b(?:un|non|in|over)?(?:{'|'.join(_WORD_STARTS)})|\b(?:{'|'.join(_WHOLE_WORDS)})\b"
)
# An unlisted phrase that a sentence encoder puts this near one of these is taken to mean it.
_NEAR_ENOUGH = 0.5
_ANCHORS = """physically attractive, beautiful, sexy, seductive, sexual desire, erotic, flirtatious,
    romance, dating, lover, marriage, promiscuous, nice body"""
# A mix of outputs is about appeal if they make up this much of it.
_LARGEST_SHARE = 0.75


class AdultsOnly:
    def __init__(
        self, vocabulary: Vocabulary, encoder: SentenceEncoder, outputs: list[str]
    ) -> None:
        self._encoder = encoder
        entries = vocabulary.entries + vocabulary.newer_entries
        self._listed = {each.words for each in entries}
        self._phrases = {each.words for each in entries if each.concept in _CONCEPTS}
        self._outputs = set(filter(self._is_named_for_appeal, outputs))

    def covers(self, wordings: Iterable[Words], label: str, parts: dict[str, float]) -> bool:
        """`wordings` are what was typed and may have been meant, `label` is how that was read,
        and `parts` are the outputs that score it."""
        read_as = [part.removeprefix("not ") for part in label.split(" and ")]
        share = sum(abs(parts[name]) for name in self._outputs.intersection(parts))
        return bool(
            share >= _LARGEST_SHARE * sum(map(abs, parts.values()))
            or any(each in self._outputs or each in _CONCEPTS for each in read_as)
            or any(map(self._is_about_appeal, wordings))
        )

    def _is_named_for_appeal(self, output: str) -> bool:
        words = words_of(output)
        wordings = [words] if words in self._listed else [words, *translations(output)]
        return any(map(self._is_about_appeal, wordings))

    def _is_about_appeal(self, words: Words) -> bool:
        content = content_of(words)
        if _WORDS.search(" ".join(words)) or words in self._phrases or content in self._phrases:
            return True
        if words in self._listed or content in self._listed:  # as "hot-headed" is
            return False
        spans = (
            each[start:end]
            for each in (content, tuple(word for word in words if word != "pretty"))
            for start in range(len(each))
            for end in range(start + 1, len(each) + 1)
        )
        if not self._phrases.isdisjoint(spans):
            return True
        return bool((self._anchors @ embed_words(self._encoder, words)).max() > _NEAR_ENOUGH)

    @cached_property
    def _anchors(self) -> Floats:
        return np.stack([self._encoder.embed(each.strip()) for each in _ANCHORS.split(",")])
