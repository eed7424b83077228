"""Puts pre-filled spans on a plan's texts, and plants false ones among them.

Neither a control nor a planted span may stand out. So a repeat has just the spans of its original,
a degraded copy has them too, and a planted span takes its length, severity and category from a
real one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from random import Random

import regex

from campaigns.models import Campaign, Prefill
from campaigns.planning.batches import Batch, Screen
from campaigns.planning.material import Material
from campaigns.planning.prefill_origins import Suggestions, can_gather, gather, key_of, texts_in
from campaigns.protocols.base import Candidate
from campaigns.protocols.prefilled import in_order
from campaigns.protocols.spans import Span
from campaigns.ratings.table import origin_in_words
from evalsite.common.errors import InputError
from evalsite.common.scripts import pieces
from mtcore.models import Segment

_WITHOUT_PUNCTUATION = regex.compile(r"[^\p{P}\s](?:.*[^\p{P}\s])?", regex.DOTALL)
_MOST_MODELS = 1000  # The real spans that planted ones are modelled on.


class Prefiller:
    def __init__(self, material: Material, segments: Sequence[Segment]) -> None:
        self._material, self._segments = material, segments
        self._outputs = {output.pk: output for output in material.outputs}
        self.suggestions = _suggestions(material, segments)
        self._models = list(self._real_spans())

    def fill(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            pages = [replace(p, screens=list(map(self._screen, p.screens))) for p in batch.pages]
            yield replace(batch, pages=pages)

    def summary(self) -> dict[str, int | str]:
        """For the plan's page. It refuses an origin that has examined none of the texts."""
        counts = Counter(dict.fromkeys(("texts", "marked", "clean", "unknown", "planted"), 0))
        for source, text in texts_in(self._segments, self._material.outputs):
            spans = self.suggestions.spans.get(key_of(source, text))
            counts.update(["texts", "unknown" if spans is None else "marked" if spans else "clean"])
            counts["planted"] += bool(
                self._models and spans is not None and self._draw(source, text)
            )
        origin = origin_in_words(self.suggestions.origin)
        if counts["unknown"] == counts["texts"]:
            raise InputError(f"None of these translations has spans from {origin}.", "prefill")
        return {"origin": origin, **counts}

    def _screen(self, screen: Screen) -> Screen:
        if screen.is_whole:
            return screen
        return replace(screen, candidates=[self._candidate(screen, c) for c in screen.candidates])

    def _candidate(self, screen: Screen, candidate: Candidate) -> Candidate:
        segment, text = screen.segment, candidate["text"]
        original = self._outputs[candidate["outputs"][0]].texts[segment.number - 1]
        spans = self.suggestions.spans.get(key_of(segment.source, original))
        if spans is None:
            return {**candidate, "spans": None}
        if text != original and screen.kind == "reference":
            spans = self.suggestions.spans.get(key_of(segment.source, text), [])
            original = text
        if screen.shown.get("source") == "":  # Its transcript is hidden.
            spans = [span for span in spans if span["side"] != "source"]
        planted = self._planted(segment, original, spans)
        if text != original:
            spans = [carried_over(span, original, text) for span in spans]
            planted = planted and carried_over(planted, original, text)
        if planted and planted not in spans:
            return {**candidate, "spans": in_order([*spans, planted]), "planted": planted}
        return {**candidate, "spans": in_order(spans)}

    def _real_spans(self) -> Iterator[tuple[int, Span]]:
        """Each with its number of words. One on a comma has a category that fits no word."""
        count = 0
        for source, text in texts_in(self._segments, self._material.outputs):
            for span in self.suggestions.spans.get(key_of(source, text), ()):
                is_in_text = span["side"] == "target" and span["start"] is not None
                if is_in_text and _words(marked := text[span["start"] : span["end"]]):
                    yield len(pieces(marked)), span
                    count += 1
            if count >= _MOST_MODELS:
                return

    def _draw(self, source: str, text: str) -> Random | None:
        """Only for a text that is to get a planted span, and the same wherever that text stands."""
        campaign = self._material.campaign
        random = Random(f"{campaign.seed} planted {key_of(source, text)}")
        return random if random.random() < campaign.planted else None

    def _planted(self, segment: Segment, text: str, spans: list[Span]) -> Span | None:
        if not self._models or not (random := self._draw(segment.source, text)):
            return None
        length, model = random.choice(self._models)
        translations = self._material.translations
        trusted = [output for output in translations if output.is_reference] or translations
        others = {output.texts[segment.number - 1] for output in trusted} - {None, text}
        place = unmarked_place(text, spans, length, others, random)
        return {**model, "start": place[0], "end": place[1]} if place else None


def _suggestions(material: Material, segments: Sequence[Segment]) -> Suggestions:
    """A launched campaign keeps what it had. Only a system that joins it brings more."""
    campaign, hidden = material.campaign, material.hidden_reference()
    outputs = [*material.outputs, *([hidden] if hidden and campaign.controls else [])]
    if campaign.state == Campaign.State.DRAFT:
        return gather(campaign, segments, outputs, material.chosen)
    stored = Prefill.objects.get(campaign=campaign)
    spans = stored.spans
    if material.added and can_gather(campaign):
        spans = gather(campaign, segments, outputs, material.added).spans | spans
    if material.added:
        spans |= dict(_shown_so_far(campaign))
    return Suggestions(stored.origin, {key: own for key, own in spans.items() if own is not None})


def _shown_so_far(campaign: Campaign) -> Iterator[tuple[str, list[Span] | None]]:
    """A text that is rated again in a later round must start as it did before."""
    items = campaign.items.filter(kind="system", is_whole=False)
    for source, candidates in items.values_list(
        "passage__segment__source", "candidates"
    ).iterator():
        for own in candidates:
            spans = own["spans"] and [span for span in own["spans"] if span != own.get("planted")]
            yield key_of(source, own["text"]), spans


def unmarked_place(
    text: str, spans: Iterable[Span], length: int, others: Iterable[str], random: Random
) -> tuple[int, int] | None:
    """Up to `length` words that no span touches. Those in `others` too are likely right."""
    known = {text[start:end] for text in others for start, end in _words(text)}
    taken = [(s["start"], s["end"]) for s in spans if s["side"] == "target"]
    words = _words(text)
    is_free = [
        not any(a is not None and b is not None and a < end and start < b for a, b in taken)
        for start, end in words
    ]
    is_safe = [free and text[a:b] in known for free, (a, b) in zip(is_free, words, strict=True)]
    for size in range(min(length, len(words)), 0, -1):
        for usable in (is_safe, is_free):
            totals = [0, *accumulate(usable)]
            firsts = [
                n for n in range(len(words) - size + 1) if totals[n + size] - totals[n] == size
            ]
            if firsts:
                first = random.choice(firsts)
                return words[first][0], words[first + size - 1][1]
    return None


def carried_over(span: Span, original: str, changed: str) -> Span:
    """The span in a copy of its text in which one run of words was replaced."""
    start, end = span["start"], span["end"]
    if span["side"] != "target" or start is None or end is None:
        return span
    old, new = pieces(original), pieces(changed)
    before = _in_common(old, new)
    after = min(_in_common(old[::-1], new[::-1]), min(len(old), len(new)) - before)
    head = len("".join(old[:before]))
    tail = len(original) - len("".join(old[len(old) - after :]))
    growth = len(changed) - len(original)
    if end <= head:
        return span
    if start >= tail:
        return {**span, "start": start + growth, "end": end + growth}
    # An end inside the run goes to the word that stands as far along in the new one.
    run = [word for word in _words(changed) if head <= word[0] < tail + growth]
    run = run or _words(changed) or [(0, len(changed))]
    first, last = (
        run[min(max(at - head, 0) * len(run) // max(tail - head, 1), len(run) - 1)]
        for at in (start, end - 1)
    )
    start, end = (start if start < head else first[0]), (end + growth if end > tail else last[1])
    if start >= end:
        start, end = first
    return {**span, "start": start, "end": end}


def _in_common(first: list[str], second: list[str]) -> int:
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _words(text: str) -> list[tuple[int, int]]:
    """Where each begins and ends, without the punctuation around it."""
    own = pieces(text)
    found = zip(accumulate(map(len, own), initial=0), map(_WITHOUT_PUNCTUATION.search, own))  # noqa: B905
    return [(at + word.start(), at + word.end()) for at, word in found if word]
