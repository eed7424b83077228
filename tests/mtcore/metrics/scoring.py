"""Short ways to score texts and files."""

import io
import json

from django.core.management import call_command

from mtcore.metrics import metrics
from mtcore.metrics.measuring import Translations, measure


def measured(key, output, *references, language="en", source=None):
    named = {f"reference {n}": texts for n, texts in enumerate(references, 1)}
    texts = Translations({"output": output}, named, language, source, "en")
    return measure(metrics()[key], texts)["output"]


def score(key, output, *references, **options):
    """The score of one segment."""
    return measured(key, [output], *([text] for text in references), **options).score()


def run_score(*arguments):
    call_command("score", *map(str, arguments), "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def lines(path):
    return path.read_text().removesuffix("\n").split("\n")


def write(folder, name, *texts):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("".join(f"{text}\n" for text in texts))
    return folder / name
