"""Brings each catalogue up to date with the rater's page, and compiles it.

    python -m campaigns.locale

`makemessages` would miss the wording of the protocols, and both it and `compilemessages` need GNU
gettext. The compiled files are committed, so that installing needs neither.
"""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

import django
from django.conf import settings
from django.utils.translation import templatize
from translate.storage import mo, po

from campaigns.locale import LANGUAGES

_CALL = re.compile(r"""gettext\(u('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)""")


def phrases() -> list[str]:
    templates = sorted((settings.ASSETS / "templates" / "rater").rglob("*.html"))
    code = "".join(templatize(template.read_text("utf-8")) for template in templates)
    return list(dict.fromkeys([*map(ast.literal_eval, _CALL.findall(code)), *_protocol_phrases()]))


def catalogue_path(language: str) -> Path:
    return Path(__file__).parent / language / "LC_MESSAGES" / "django.po"


def translations(language: str) -> dict[str, str]:
    path = catalogue_path(language)
    units = po.pofile(path.read_bytes()).units if path.exists() else []
    return {str(unit.source): str(unit.target) for unit in units if unit.istranslated()}


def update(language: str) -> None:
    known, path = translations(language), catalogue_path(language)
    readable, compiled = po.pofile(noheader=True), mo.mofile()
    header = f"Language: {language}\nContent-Type: text/plain; charset=UTF-8\n"
    for source, target in {"": header, **{p: known.get(p, "") for p in phrases()}}.items():
        readable.addsourceunit(source).target = target
        if target:
            compiled.addsourceunit(source).target = target
        else:
            print(f"{language} lacks: {source!r}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(readable))
    path.with_suffix(".mo").write_bytes(bytes(compiled))


def _protocol_phrases() -> Iterator[str]:
    from campaigns.protocols import protocols
    from campaigns.protocols.criteria import ADEQUACY_AND_FLUENCY
    from campaigns.protocols.typology import TYPOLOGY

    for protocol in protocols().values():
        yield from (protocol.question, protocol.instructions, *protocol.scale.labels.values())
    for criterion in ADEQUACY_AND_FLUENCY:
        yield from (criterion["name"], criterion["question"], *criterion["labels"])
    for category in TYPOLOGY:
        yield from category.split("/")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    django.setup()
    for code in LANGUAGES.keys() - {"en"}:
        update(code)
