"""The kinds of step, and the keys of each. docs/systems/studies.md explains them."""

from campaigns.planning.settings import SETTINGS
from campaigns.protocols import protocols
from campaigns.studies.recipes.keys import Key, Keys, Values, declared_keys, keys_of
from mtcore.metrics import metrics
from mtcore.nmt.data.origins import TAGGINGS
from mtcore.nmt.data.request import MOST_TAGS
from mtcore.nmt.settings import CleaningRules, Decoding, TrainingSettings

BUDGET = ("minutes", "steps")
PATHS = ("file", "folder")
PRODUCTS = {
    "corpus": "corpus",
    "testset": "test set",
    "model": "model",
    "system": "translation",
    "campaign": "campaign",
}
"""The roles in which a key names another step, and what a message calls each."""
RENAMED = {"name": "title", "outputs": "systems"}
"""The settings of a campaign that have other keys in a recipe."""
# A recipe names no campaign of the site, so it has none to reuse.
_OF_A_CAMPAIGN = {name: SETTINGS[name] for name in SETTINGS if name not in (*RENAMED, "reuse")}
TABLES = ("bleu", "length", "adequacy", "pos-ter", "perplexity", "ablation")


class Kind:
    def __init__(self, makes: str, *shared: Keys, defaults: Values | None = None, **keys: Key):
        common = {name: key for each in shared for name, key in each.items()}
        self.makes = makes
        self.keys = keys | common | {"title": _NAME}
        self.defaults = defaults or {}


def _needs(role: str, shape: str = "one") -> Key:
    return Key(role=role, shape=shape, required=True)


_NAME, _LANGUAGE, _MODEL = Key(role="name"), Key(role="language"), Key(role="model")
_SHARE, _SEED = Key(float, limits=(0, 1)), Key(int, limits=(0, 2**31 - 1))
_DIRECTION = {"source_lang": _LANGUAGE, "target_lang": _LANGUAGE}
_RIVALS = {"first": _needs("corpus"), "second": _needs("corpus")}
_SYSTEMS = {
    "testset": _needs("testset"),
    "systems": _needs("system", "list"),
    "baseline": Key(role="system"),
}
_USE = {
    "corpus": _needs("corpus"),
    "direction": Key(),
    "tag": Key(int, limits=(0, MOST_TAGS - 1)),
    "weight": Key(float),
    "span": Key(float, shape="list", limits=(0, 1)),
}

HEAD = {
    "format": Key(int, limits=(1, 1)),
    "name": _needs("name"),
    "about": Key(),
    "data": Key(),
    "source_lang": _needs("language"),
    "target_lang": _needs("language"),
    "scale": Key(float, limits=(1e-6, 1000)),
    "steps": Key(int, limits=(1, 10**9)),
    "use": Key(shape="table"),
    "only": Key(shape="list"),
}

KINDS = {
    "prepare": Kind(
        "corpus",
        keys_of(CleaningRules),
        files=Key(role="file", shape="list"),
        languages=Key(role="language", shape="list"),
        encoding=Key(),
        existing=Key(),
    ),
    "testset": Kind(
        "testset",
        _DIRECTION,
        source=Key(role="file"),
        reference=Key(role="file"),
        documents=Key(role="file"),
        glossary=Key(role="file"),
        paragraphs=Key(bool),
        other_references=Key(role="file", shape="table"),
        origlang=_LANGUAGE,
        encoding=Key(),
        existing=Key(),
    ),
    "model": Kind(
        "model",
        _DIRECTION,
        folder=Key(role="folder"),
        pretrained=Key(),
        prompt=Key(),
        existing=Key(),
    ),
    "sample": Kind(
        "corpus",
        corpus=_needs("corpus"),
        lines=Key(int, limits=(1, 10**12)),
        language=_LANGUAGE,
        seed=_SEED,
    ),
    "train": Kind(
        "model",
        _DIRECTION,
        keys_of(TrainingSettings),
        corpora=Key(shape="list", required=True, keys=_USE),
        dev=Key(role="corpus"),
        parent=_MODEL,
        vocabulary=_MODEL,
    ),
    "back-translate": Kind(
        "corpus",
        _DIRECTION,
        {name: key for name, key in keys_of(Decoding).items() if name != "fusion"},
        defaults={"beam": 1},
        model=_needs("model"),
        corpus=_needs("corpus"),
        monolingual=Key(bool),
    ),
    "split": Kind("corpus", _RIVALS, share=_SHARE, seed=_SEED),
    "select": Kind(
        "corpus", _RIVALS, scorer=_MODEL, threshold=Key(float, limits=(1e-9, 1000)), share=_SHARE
    ),
    "mix": Kind(
        "corpus",
        defaults={"tags": "one"},
        corpora=_needs("corpus", "list"),
        tags=Key(choices=TAGGINGS),
    ),
    "translate": Kind(
        "system",
        keys_of(Decoding),
        model=_needs("model"),
        testset=_needs("testset"),
        language_model=_MODEL,
    ),
    "output": Kind(
        "system", testset=_needs("testset"), file=Key(role="file"), encoding=Key(), existing=Key()
    ),
    "score": Kind(
        "scores",
        _SYSTEMS,
        defaults={"tables": ["bleu"]},
        tables=Key(shape="list", choices=TABLES),
        metrics=Key(
            shape="list", choices=tuple(k for k, m in metrics().items() if not m.has_own_form)
        ),
        models=Key(shape="table"),
        natural_lm=_MODEL,
        translated_lm=_MODEL,
        adequacy=Key(role="campaign"),
        exempt=Key(role="system", shape="list"),
    ),
    "campaign": Kind(
        "campaign",
        declared_keys(_OF_A_CAMPAIGN),
        _SYSTEMS,
        {"raters": Key(role="name", shape="list")},
        protocol=Key(required=True, choices=tuple(protocols())),
        launch=Key(bool),
    ),
}
