"""Search and the loss, each against a slow and plain way to the same result."""

import pytest
import torch

from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, PAD
from mtcore.nmt.decoding.search import search
from mtcore.nmt.networks.architectures import build
from mtcore.nmt.networks.layers import Dropout
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.settings import Decoding
from mtcore.nmt.training.loss import cross_entropy

TAG, SIZE = END + 1, 150
ALLOWED = [END, *range(FIRST_TEXT, SIZE)]
DECODINGS = [
    Decoding(beam=1),
    Decoding(beam=4),
    Decoding(beam=3, length_penalty=0, max_length=15),
    Decoding(temperature=1.0),
    Decoding(temperature=2.0, top_k=5),
]


@pytest.fixture(scope="module")
def network():
    """Untrained, so its choices are close, but apt to end sentences at all sorts of lengths."""
    torch.manual_seed(0)
    network = build(Shape("transformer", SIZE, 1, 2, 32, 64, 2)).eval()
    with torch.no_grad():
        for layer in network.decoder:
            layer.source.output.weight *= 8
            layer.contract.weight *= 16
        network.embedding.weight[END] *= -2
    return network


def random_sources(count):
    torch.manual_seed(1)
    return [[*torch.randint(FIRST_TEXT, SIZE, (1 + n % 7,)).tolist(), END] for n in range(count)]


@torch.no_grad()
def next_scores(network, source, tokens):
    states = network(torch.tensor([source]), torch.tensor([[TAG, *tokens]]))
    return network.logits(states)[0, -1].log_softmax(-1).tolist()


def plain_beam_search(network, source, decoding):
    beam = [([], 0.0)]
    for _ in range(decoding.limit(len(source))):
        candidates = [each for each in beam if END in each[0]]
        for tokens, score in (each for each in beam if END not in each[0]):
            scores = next_scores(network, source, tokens)
            candidates += [([*tokens, n], score + scores[n]) for n in ALLOWED[not tokens :]]
        candidates.sort(key=lambda each: -each[1] / len(each[0]) ** decoding.length_penalty)
        beam = candidates[: decoding.beam]
    return beam[0]


@pytest.mark.parametrize("decoding", DECODINGS[:3])
def test_the_cached_batched_search_finds_what_a_plain_one_does(network, decoding):
    sources = random_sources(7)
    for source, found in zip(
        sources, search(network.frozen(), sources, TAG, decoding), strict=True
    ):
        tokens, score = plain_beam_search(network, source, decoding)
        assert (found.tokens, found.log_probability) == (tokens, pytest.approx(score, abs=1e-3))


@pytest.mark.parametrize("decoding", DECODINGS)
def test_the_batch_has_no_effect(network, decoding):
    sources, frozen = random_sources(10), network.frozen()
    together = [found.tokens for found in search(frozen, sources, TAG, decoding)]
    assert together == [search(frozen, [source], TAG, decoding)[0].tokens for source in sources]
    assert len({len(tokens) for tokens in together}) > 1
    assert set(ALLOWED).issuperset(token for tokens in together for token in tokens)


def test_samples_follow_the_models_probabilities(network):
    (source,) = random_sources(1)
    scores = torch.tensor(next_scores(network, source, []))[FIRST_TEXT:SIZE]
    chances, best = (scores / 0.5).topk(3)
    decodings = [Decoding(temperature=0.5, top_k=3, max_length=1, seed=n) for n in range(300)]
    drawn = [search(network, [source], TAG, decoding)[0].tokens[0] for decoding in decodings]
    shares = [drawn.count(FIRST_TEXT + token) / len(drawn) for token in best.tolist()]
    assert sum(shares) == pytest.approx(1)
    assert shares == pytest.approx(chances.softmax(0).tolist(), abs=0.08)


@pytest.mark.parametrize("encoder_layers", [0, 1])
def test_training_and_decoding_compute_the_same_states(encoder_layers):
    network = build(Shape("transformer", SIZE, encoder_layers, 2, 32, 64, 2))
    source = torch.tensor([[50, 51, END], [52, END, PAD]]) if encoder_layers else None
    target = torch.tensor([[TAG, 60, 61, 62], [TAG, 63, 64, 65]])
    states = network(source, target)
    torch.testing.assert_close(network.frozen()(source, target[:, :2]), states[:, :2])


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_fused_loss_equals_torchs(smoothing):
    torch.manual_seed(0)
    states = torch.randn(40, 30, 8, dtype=torch.float64, requires_grad=True)
    table = torch.randn(16384, 8, dtype=torch.float64, requires_grad=True)  # Needs three chunks.
    gold = torch.randint(1, len(table), (40, 30)).triu(-20)
    logits = (states @ table.T).flatten(0, 1)
    expected, expected_plain = (
        torch.nn.functional.cross_entropy(
            logits, gold.flatten(), ignore_index=PAD, reduction="sum", label_smoothing=share
        )
        for share in (smoothing, 0.0)
    )
    loss, plain = cross_entropy(states, table, gold, smoothing)
    torch.testing.assert_close((loss, plain), (expected, expected_plain))
    torch.testing.assert_close(
        torch.autograd.grad(loss / 7, [states, table]),
        torch.autograd.grad(expected / 7, [states, table]),
    )


def test_dropout_keeps_the_mean_and_differs_each_time():
    torch.manual_seed(0)
    first, second = (Dropout(0.2)(torch.ones(400, 256)) for _ in range(2))
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.2**2, abs=0.005)
