from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.measuring import Translations, measure


def measured(key, model, outputs, *references, source=None, **setup):
    named = {f"reference {n}": texts for n, texts in enumerate(references, 1)}
    setup = Setup({key: str(model)}, **setup)
    return measure(metrics()[key], Translations(outputs, named, "de", source, "en", setup=setup))
