import math

import pytest
from django.core.management import CommandError

from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.settings import TrainingSettings
from mtcore.nmt.training.run import train
from tests.mtcore.metrics.scoring import run_score, write
from tests.mtcore.nmt import toy


def test_the_command_measures_it_with_a_language_models_folder(tmp_path):
    texts = toy.sides(300)[1]
    settings = TrainingSettings("", "de", method="language-model", steps=1, **toy.QUICK)
    corpus, dev = toy.write(tmp_path, "train", texts[8:]), toy.write(tmp_path, "dev", texts[:8])
    train(TrainingRequest(settings, [Part(corpus)], dev), model := tmp_path / "model")
    command = [write(tmp_path, "out.de", *texts[:3]), "--metrics=perplexity", "--target-lang=de"]
    found = run_score(*command, f"--model=perplexity={model}")["systems"]["out"]["perplexity"]
    scores = TrainedTranslator.load(model).score(None, texts[:3])
    loss = -sum(each.log_probability for each in scores) / sum(each.tokens for each in scores)
    assert found["score"] == pytest.approx(math.exp(loss))
    for options, message in [
        ([], "Perplexity needs a model"),
        ([f"--model=perplexity={tmp_path}"], "not the folder of a language model"),
        ([f"--model=perplexity={model}", "--target-lang=fr"], "of German, not French"),
    ]:
        with pytest.raises(CommandError, match=message):
            run_score(*command, *options)
