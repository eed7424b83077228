import json

import pytest
from sentence_transformers import SentenceTransformer

from evalsite.common.errors import InputError
from tests.mtcore.metrics.learned.scoring import measured
from tests.mtcore.metrics.learned.tiny_models import OUTPUTS, SOURCE, save_sentence_encoder

WITH_AN_EMPTY_ONE = OUTPUTS | {"silent": ["", *SOURCE[1:]]}


def assert_like_sentence_transformers(folder):
    found = measured("labse", folder, WITH_AN_EMPTY_ONE, source=SOURCE)
    model = SentenceTransformer(str(folder))
    for name, texts in WITH_AN_EMPTY_ONE.items():
        cosines = model.similarity_pairwise(model.encode(texts), model.encode(SOURCE)).numpy()
        assert found[name].segment_scores() == pytest.approx(100 * cosines.clip(0), abs=1e-3)
    return found


@pytest.mark.parametrize("pooling", ["cls", "mean", "max"])
def test_it_equals_sentence_transformers(tmp_path, encoder, pooling):
    found = assert_like_sentence_transformers(save_sentence_encoder(tmp_path, encoder, pooling))
    assert not found["good"].warnings and "number 3" in found["poor"].warnings[0]


def test_the_older_layout_that_labse_is_published_in_is_read(tmp_path, encoder):
    save_sentence_encoder(tmp_path, encoder)
    pooling = {"word_embedding_dimension": 16, "pooling_mode_cls_token": True}
    pooling["pooling_mode_mean_tokens"] = False
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(pooling))
    settings = {"max_seq_length": 12, "do_lower_case": False}
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps(settings))
    assert "3 segments" in assert_like_sentence_transformers(tmp_path)["good"].warnings[0]


def test_what_it_cannot_compute_is_refused(tmp_path, encoder):
    with pytest.raises(InputError, match="LaBSE needs the source"):
        measured("labse", encoder, OUTPUTS)
    with pytest.raises(InputError, match="not a model of sentence-transformers"):
        measured("labse", encoder, OUTPUTS, source=SOURCE)
    with pytest.raises(InputError, match="because it pools by lasttoken"):
        model = save_sentence_encoder(tmp_path, encoder, "lasttoken")
        measured("labse", model, OUTPUTS, source=SOURCE)
