"""Where IF puts its gaps: places chosen by features that edits seldom change."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

from jaxwm.errors import JaxwmError
from jaxwm.schemes.baselines.infill import MOST_GAPS, is_plain
from jaxwm.schemes.extras import require
from jaxwm.text.prose import Span

PARSER = "en_core_web_sm"

# Keywords, and so gaps, per word for each kind of anchor: Yoo et al.'s, for WikiText-2.
_RATIOS = {"syntactic": 0.07, "keyword": 0.06}
_ENTITIES = frozenset(["GPE", "ORG", "PERSON", "WORK_OF_ART", "EVENT"])
# Dependency labels, from the one whose words are safest to replace.
_LABELS = (
    *("expl", "cc", "auxpass", "agent", "mark", "aux", "prep", "det", "prt", "intj"),
    *("parataxis", "predet", "case", "csubj", "acl"),
)


@dataclass(frozen=True)
class Anchors:
    """Finds a sentence's gaps.

    Attributes:
      kind: "syntactic" takes words by their dependency label; "keyword" those after keywords.
      most: The most gaps in a sentence. IF parses every filling, so each gap multiplies its time.
    """

    kind: str = "syntactic"
    most: int = MOST_GAPS

    def __post_init__(self) -> None:
        if self.kind not in _RATIOS:
            raise JaxwmError(f"IF's anchors are {' or '.join(_RATIOS)}, not '{self.kind}'.")

    def __call__(self, sentence: str) -> list[Span]:
        tokens = _load_parser()(sentence)
        keywords = self._keywords(tokens)
        if self.kind == "keyword":
            places = [tokens[word.i + 1] for word in keywords if word.i + 1 < len(tokens)]
        else:
            places = [token for label in _LABELS for token in tokens if token.dep_ == label]
        free = [token for token in places if token not in keywords and _is_maskable(token)]
        chosen = free[: min(len(keywords), self.most, MOST_GAPS)]
        return sorted((token.idx, token.idx + len(token)) for token in chosen)

    def _keywords(self, tokens: Any) -> list[Any]:
        quota = max(1, int(_RATIOS[self.kind] * sum(not token.is_punct for token in tokens)))
        keywords: list[Any] = []
        for token in tokens:
            if token.ent_type_ in _ENTITIES and len(keywords) < quota:
                keywords.append(token)
                quota += token.ent_iob_ == "I"
        if len(keywords) == quota:
            return keywords
        ranked = {word for word, _ in _load_ranker().extract_keywords(tokens.text)}
        nouns = (t for t in tokens if t.pos_ in ("NOUN", "PROPN") and t.text in ranked)
        fresh = (token for token in nouns if token not in keywords)
        return keywords + list(itertools.islice(fresh, quota - len(keywords)))


def _is_maskable(token: Any) -> bool:
    return is_plain(token.text) and token.pos_ != "PART" and token.ent_type_ not in _ENTITIES


@functools.cache
def _load_parser() -> Any:
    spacy = require("spacy", "IF")
    try:
        parser = spacy.load(PARSER, exclude=["lemmatizer"])
    except OSError as error:
        raise JaxwmError(
            f"IF needs the spaCy model '{PARSER}': python -m spacy download {PARSER}"
        ) from error
    parser.tokenizer.add_special_case("[UNK]", [{"ORTH": "[UNK]"}])
    return parser


@functools.cache
def _load_ranker() -> Any:
    return require("yake", "IF").KeywordExtractor(n=1, top=20, window_size=1, dedup_lim=0.9)
