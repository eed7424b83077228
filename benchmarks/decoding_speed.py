"""Decoding against `generate` of transformers, with the same weights, on Multi30k's test2016.

python -m benchmarks.decoding_speed MODEL       a folder from `benchmarks.multi30k --out`
python -m benchmarks.decoding_speed google-t5/t5-small
"""

import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sacrebleu
import torch
import transformers

from benchmarks.multi30k import lines
from mtcore.nmt.data.encoded import padded
from mtcore.nmt.data.vocabulary import END, PAD, Vocabulary
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.networks.architectures import load_tensors
from mtcore.nmt.networks.layers import sinusoids
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.settings import Decoding

Generate = Callable[[list[str], int], list[str]]
BATCHES = (32, 128)  # `generate` gets batches sorted by length, at whichever size suits it.


def as_m2m100(shape: Shape, weights: dict[str, torch.Tensor]) -> Any:
    """M2M-100 is the same network, with biases that stay zero here."""
    config = transformers.M2M100Config(
        vocab_size=len(weights["embedding.weight"]),
        d_model=shape.width,
        pad_token_id=PAD,
        eos_token_id=END,
        **{f"{side}_layers": shape.decoder_layers for side in ("encoder", "decoder")},
        **{f"{side}_ffn_dim": shape.feed_forward for side in ("encoder", "decoder")},
        **{f"{side}_attention_heads": shape.heads for side in ("encoder", "decoder")},
    )
    model = transformers.M2M100ForConditionalGeneration(config).eval().requires_grad_(False)

    def copy(name: str, *modules: Any) -> None:
        for module, part in zip(
            modules, weights[f"{name}.weight"].chunk(len(modules)), strict=True
        ):
            module.weight.copy_(part)
            module.bias.copy_(weights.get(f"{name}.bias", 0))

    model.model.shared.weight.copy_(weights["embedding.weight"])
    for side in ("encoder", "decoder"):
        stack = getattr(model.model, side)
        positions = stack.embed_positions.weights[PAD + 1 :]
        positions.copy_(sinusoids(*positions.shape))
        copy(f"{side}_norm", stack.layer_norm)
        for n, layer in enumerate(stack.layers):
            own, name = layer.self_attn, f"{side}.{n}"
            copy(f"{name}.attention.norm", layer.self_attn_layer_norm)
            copy(f"{name}.attention.project", own.q_proj, own.k_proj, own.v_proj)
            copy(f"{name}.attention.output", own.out_proj)
            copy(f"{name}.norm", layer.final_layer_norm)
            copy(f"{name}.expand", layer.fc1)
            copy(f"{name}.contract", layer.fc2)
            if source := getattr(layer, "encoder_attn", None):
                copy(f"{name}.source.norm", layer.encoder_attn_layer_norm)
                copy(f"{name}.source.query", source.q_proj)
                copy(f"{name}.source.project", source.k_proj, source.v_proj)
                copy(f"{name}.source.output", source.out_proj)
    return model


def search_options(beam: int, source: torch.Tensor) -> dict[str, Any]:
    stop = {"early_stopping": True} if beam > 1 else {}
    return {"num_beams": beam, "max_new_tokens": Decoding().limit(source.size(1)), **stop}


def generate_ours(folder: ModelFolder) -> Generate:
    about = folder.read()
    vocabulary = Vocabulary(folder.vocabulary, about["languages"])
    model = as_m2m100(Shape(**about["shape"]), load_tensors(folder.weights)[0])
    start = {"decoder_start_token_id": vocabulary.language_tag("de")}

    def generate(texts: list[str], beam: int) -> list[str]:
        source = torch.from_numpy(padded(vocabulary.encode(texts)))
        options = search_options(beam, source) | start
        output = model.generate(source, attention_mask=source != PAD, **options)
        return [vocabulary.decode(tokens) for tokens in output.tolist()]

    return generate


def generate_t5(name: str) -> Generate:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).eval()

    def generate(texts: list[str], beam: int) -> list[str]:
        prompts = [f"translate English to German: {text}" for text in texts]
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        output = model.generate(**inputs, **search_options(beam, inputs["input_ids"]))
        return tokenizer.batch_decode(output, skip_special_tokens=True)

    return generate


def timed(work: Callable[..., list[str]], *arguments: Any) -> tuple[float, list[str]]:
    start = time.perf_counter()
    output = work(*arguments)
    return time.perf_counter() - start, output


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--sentences", type=int, default=1000)
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    pairs = list(zip(lines("test2016.en"), lines("test2016.de"), strict=True))[: options.sentences]
    sources, references = map(list, zip(*sorted(pairs, key=lambda p: len(p[0])), strict=True))
    with tempfile.TemporaryDirectory() as cache:
        folder = ModelFolder(find_model(options.model, Path(cache)))
        system = open_translator(folder.path, "en", "de")
        generate = generate_ours(folder) if folder.weights.exists() else generate_t5(options.model)

    def ours(texts: list[str], beam: int) -> list[str]:
        return [each.text for each in system.translate(texts, Decoding(beam=beam))]

    def theirs(beam: int, size: int) -> list[str]:
        batches = (sources[n : n + size] for n in range(0, len(sources), size))
        return [text for batch in batches for text in generate(batch, beam)]

    ours(sources[:8], 2), generate(sources[:8], 2)  # The first call of each is slow.
    for beam in (1, 5):
        seconds, output = timed(ours, sources, beam)
        other_seconds, other = min(timed(theirs, beam, size) for size in BATCHES)
        same = sum(a == b for a, b in zip(output, other, strict=True)) / len(output)
        bleu, other_bleu = (sacrebleu.corpus_bleu(x, [references]).score for x in (output, other))
        print(
            f"beam {beam}: {seconds:.1f} s against {other_seconds:.1f} s, ratio "
            f"{other_seconds / seconds:.2f}; BLEU {bleu:.2f} against {other_bleu:.2f}; "
            f"{same:.0%} of the outputs are the same",
            flush=True,
        )


if __name__ == "__main__":
    main()
