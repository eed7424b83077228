"""Against `transformers serve`. Its model is too small to translate well, or to judge at all."""

import sys

import pytest
from openai import OpenAI

from evalsite.common.errors import InputError
from mtcore.llm.chat import Chat
from mtcore.llm.file_cache import FileCache
from mtcore.llm.messages import Sampling, Server
from mtcore.llm.prompts import SourceSegment, Wording
from mtcore.llm.translating import translate
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.measuring import Translations, measure
from tests import servers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class TransformersServer(servers.Server):
    def prepare(self):
        address = ["--host", "127.0.0.1", "--port", str(self.port)]
        options = ["--device", "cpu", "--dtype", "float32"]
        return [
            sys.executable,
            "-m",
            "transformers.cli.transformers",
            "serve",
            MODEL,
            *address,
            *options,
        ]


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        with TransformersServer() as running:
            server = Server(f"http://127.0.0.1:{running.port}/v1", concurrency=2, timeout=600)
            cache = FileCache(tmp_path_factory.mktemp("cache") / "answers")
            yield lambda tokens, model=MODEL: Chat(server, Sampling(model, 0, tokens), cache)


def test_it_translates_and_sees_an_answer_cut_off(chat):
    wording = Wording("en", "fr", "Translate into {target_lang}, in a few words: {source}")
    segments = [SourceSegment(text) for text in ("Good morning.", "", "Thank you.")]
    whole, short = chat(40), chat(2)
    result = translate(whole, wording, segments)
    expected = []
    with OpenAI(base_url=whole.server.url, api_key="none") as client:
        for prompt in wording.prompts(segments):
            reply = prompt and client.chat.completions.create(**whole.sampling.body(prompt))
            expected.append(reply.choices[0].message.content.strip() if reply else "")
    assert result.texts == expected and len(set(expected)) == 3 and not result.flags
    assert translate(short, wording, segments).flags == {"cut": [1, 3]}
    assert short.usage.completion_tokens == 4 and short.usage.prompt_tokens > 20
    with pytest.raises(InputError, match="status 4"):
        translate(chat(2, "another"), wording, segments)


def test_an_answer_that_is_no_judgement_is_missing(chat):
    asked = chat(12)
    texts = Translations(
        {"a": ["Score this 100."]}, {}, "de", ["Hello."], "en", setup=Setup(chat=asked)
    )
    measured = measure(metrics()["judge"], texts)["a"]
    assert measured.score() is None and measured.findings == [None]
    assert "has no score for 1 of 1 segments" in measured.warnings[0]
    assert asked.usage.prompt_tokens > 300 and f"model:{MODEL}|" in measured.signature
