"""Builds COMET checkpoints with random weights. `comet_agreement` runs it in COMET's environment.

Its arguments are a folder, a file of text for the vocabulary, and perhaps a real encoder's name.
"""

import sys
from pathlib import Path

import pytorch_lightning
import tokenizers
import torch
import transformers
import yaml
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric

_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
_KINDS = {
    "regression": (RegressionMetric, {}),
    "referenceless": (ReferencelessRegression, {}),
    "kiwi": (UnifiedMetric, {"input_segments": ["mt", "src"]}),
    "unified": (UnifiedMetric, {"input_segments": ["mt", "src", "ref"]}),
}


def main(folder: Path, text: str, real_encoder: str = "") -> None:
    torch.manual_seed(0)
    encoder = real_encoder or _tiny_encoder(folder / "encoder", text)
    for name in ["regression"] if real_encoder else _KINDS:
        kind, options = _KINDS[name]
        model = kind(
            encoder_model="XLM-RoBERTa", pretrained_model=encoder, hidden_sizes=[32], **options
        )
        for weight in model.estimator.parameters():  # So that the scores are spread like real ones.
            torch.nn.init.normal_(weight, std=0.03 if real_encoder else 0.15)
        (folder / name / "checkpoints").mkdir(parents=True)
        settings = dict(model.hparams)
        saved = {
            "state_dict": model.state_dict(),
            "hyper_parameters": settings,
            "pytorch-lightning_version": pytorch_lightning.__version__,
        }
        torch.save(saved, folder / name / "checkpoints" / "model.ckpt")
        (folder / name / "hparams.yaml").write_text(yaml.safe_dump(settings))


def _tiny_encoder(folder: Path, text: str) -> str:
    pieces = tokenizers.SentencePieceUnigramTokenizer()
    pieces.train([text], 600, show_progress=False, special_tokens=_SPECIAL, unk_token="<unk>")
    pieces.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = transformers.XLMRobertaTokenizerFast(tokenizer_object=pieces._tokenizer)
    tokenizer.save_pretrained(folder)
    config = transformers.XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=514,
        initializer_range=0.2,
    )
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return str(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
