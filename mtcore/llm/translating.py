"""Translating segments through an endpoint, and the record of how it went."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtcore.llm.chat import Chat, Estimate
from mtcore.llm.messages import FAULTS, Prompt, Reply
from mtcore.llm.prompts import SourceSegment, Wording

FLAGS = FAULTS | {"lines": "on several lines, which were joined, and may hold the model’s remarks"}
_FENCED = re.compile(r"```[\w-]*[ \t]*\r?\n(.*)```", re.DOTALL)


@dataclass(frozen=True)
class Translated:
    texts: list[str | None]  # None where the server failed, for which the model is not to blame.
    flags: dict[str, list[int]]  # The numbers of the segments with each of `FLAGS`, from 1.
    causes: dict[str, str]  # What the server said the first time that it failed in each way.

    def warnings(self, unit: str) -> list[str]:
        warnings = []
        for flag, numbers in self.flags.items():
            verb = "was" if len(numbers) == 1 else "were"
            count = f"{len(numbers):,} of {len(self.texts):,} translations {verb} {FLAGS[flag]}"
            cause = self.causes.get(flag, "")
            warnings.append(f"{count}, first in {unit} {numbers[0]:,}. {cause}".strip())
        return warnings


def estimate_translation(
    chat: Chat, wording: Wording, segments: Sequence[SourceSegment]
) -> Estimate:
    return chat.estimate(filter(None, wording.prompts(segments)), _is_usable)


def translate(
    chat: Chat,
    wording: Wording,
    segments: Sequence[SourceSegment],
    progress: Callable[[float], None] = lambda share: None,
) -> Translated:
    prompts = wording.prompts(segments)
    replies = chat.ask(filter(None, prompts), _is_usable, progress)
    result = Translated([], {}, {})
    for number, (segment, prompt) in enumerate(zip(segments, prompts, strict=True), 1):
        reply = replies[prompt] if prompt else Reply()
        text, flag = _unfenced(reply.text, segment.text), str(reply.fault)
        if not reply.is_from_model:
            result.causes.setdefault(flag, text)
        elif len(text.splitlines()) > 1 and len(segment.text.splitlines()) == 1:
            text = " ".join(line.strip() for line in text.splitlines() if line.strip())
            flag = flag or "lines"
        result.texts.append(text if reply.is_from_model else None)
        if flag:
            result.flags.setdefault(flag, []).append(number)
    return result


def provenance(
    chat: Chat, wording: Wording, segments: Sequence[SourceSegment], result: Translated
) -> dict[str, Any]:
    settings = chat.sampling.sent()
    return {
        "model": settings.pop("model"),
        "served_as": sorted(chat.served),
        "prompt": wording.template,
        "with_document": wording.with_document,
        # The numbers of segments that were sent with these.
        "with_terms": sum(bool(s.terms) for s in segments) if wording.uses("glossary") else 0,
        "with_notes": sum(bool(s.note) for s in segments) if wording.uses("note") else 0,
        "settings": settings,
        "usage": asdict(chat.usage),
        "flags": result.flags,
        "flagged": sum(map(len, result.flags.values())),
        "causes": result.causes,
    }


def _unfenced(answer: str, source: str) -> str:
    """Markdown's fence around a whole answer is no part of it, unless the source has fences."""
    found = _FENCED.fullmatch(answer)
    inside = found[1].strip() if found else ""
    return inside if inside and "```" not in source and "```" not in inside else answer


def _is_usable(prompt: Prompt, reply: Reply) -> bool:
    return not reply.fault
