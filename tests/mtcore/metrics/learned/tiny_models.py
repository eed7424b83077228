"""Encoders of a few kilobytes with random weights, and model-written texts for them."""

import string

import torch
import transformers

SOURCE = ["the cat sleeps", "it rains today", "a long road home", "yes"]
REFERENCE = ["Die Katze schläft.", "Heute regnet es.", "Ein langer Weg nach Hause", "Ja"]
OTHER_REFERENCE = ["Der Kater schläft.", None, "Der Heimweg ist lang", "Jawohl"]
OUTPUTS = {
    "good": ["Die Katze schläft.", "  Es regnet heute. ", "Ein langer Heimweg", "Ja [SEP] doch"],
    "poor": ["Katze Katze 猫", "Heute regnet es.", "Ein langer Heimweg " * 9, "Nein"],
}
LONGEST = 40  # Tokens, which here are letters. Only the poor system's third text has more.
_LETTERS = [*string.ascii_letters, *"äöü.,"]
_SHAPE = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24}


def word_pieces():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_LETTERS]
    pieces += [f"##{letter}" for letter in _LETTERS]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    return transformers.BertTokenizer(vocabulary, do_lower_case=False, model_max_length=LONGEST)


def byte_pieces(**options):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *_LETTERS]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    return transformers.RobertaTokenizer(vocabulary, [], **options)


def save_encoder(folder, family="bert", depth=4, seed=0, tokenizer=None):
    tokenizer = tokenizer or word_pieces()
    shape = {
        "distilbert": {"dim": 16, "n_heads": 2, "hidden_dim": 24},
        "bart": {"d_model": 16, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8},
    }.get(family, _SHAPE)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        max_position_embeddings=LONGEST + 2,
        initializer_range=0.3,
        **shape,
    )
    config.num_hidden_layers = depth
    torch.manual_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_sentence_encoder(folder, encoder, pooling="cls"):
    """With LaBSE's modules."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    steps = [modules.Transformer(str(encoder)), modules.Pooling(16, pooling)]
    steps += [modules.Dense(16, 12), modules.Normalize()]
    SentenceTransformer(modules=steps).save(str(folder), create_model_card=False)
    return folder
