import langcodes
import pytest
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M_CODES
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB

from evalsite.common.languages import language_tag
from mtcore.nmt.pretrained.language_codes import choose_code, covers

M2M = M2M_CODES["m2m100"]
MARIAN = "cmn_Hans cmn_Hant yue_Hant por pob srp_Cyrl srp_Latn jpn jpn_Hani ze_zh".split()  # noqa: SIM905
ROMANCE = ["es", "es_MX", "pt", "pt_br", "fr_BE"]


@pytest.mark.parametrize(
    ("codes", "chosen"),
    [
        (NLLB, {"ko": "kor_Hang", "zh": "zho_Hans", "zh-TW": "zho_Hant", "ar-EG": "arb_Arab"}),
        (NLLB, {"arz": "arz_Arab", "no": "nob_Latn", "nn": "nno_Latn", "fil": "tgl_Latn"}),
        (NLLB, {"fa": "pes_Arab", "fa-AF": "prs_Arab", "pt-BR": "por_Latn", "ku": "kmr_Latn"}),
        (NLLB, {"ps": "pbt_Arab", "ms": "zsm_Latn", "sat": "sat_Beng", "sr-Latn": None}),
        (M2M, {"tl": "tl", "fil": "tl", "nb": "no", "nso": "ns", "zh-TW": None, "nn": None}),
        (MARIAN, {"zh": "cmn_Hans", "zh-TW": "cmn_Hant", "zh-Hant": "cmn_Hant", "ja": "jpn"}),
        (MARIAN, {"pt-BR": "pob", "pt": "por", "pt-PT": "por", "da": None}),
        (MARIAN, {"sr-Latn": "srp_Latn", "sr": "srp_Cyrl", "yue": "yue_Hant"}),
        (
            ROMANCE,
            {"es-MX": "es_MX", "es-CL": "es", "pt-BR": "pt_br", "fr": "fr_BE", "fr-CA": None},
        ),
    ],
)
def test_a_language_is_written_under_the_models_own_code(codes, chosen):
    assert {tag: choose_code(language_tag(tag), codes, is_written=True) for tag in chosen} == chosen


def test_every_language_of_nllb_and_m2m_100_can_be_asked_for():
    for codes in (NLLB, M2M):
        for code in filter(langcodes.tag_is_valid, codes):
            assert choose_code(language_tag(code), codes, is_written=True) == code


def test_a_code_without_a_script_reads_any():
    assert choose_code("zh-TW", M2M, is_written=False) == "zh"
    assert choose_code("sr-Latn", NLLB, is_written=False) is None


def test_a_family_covers_any_language_and_a_language_only_itself():
    assert all(covers(code, "fr", is_written=True) for code in ("roa", "ROMANCE", "mul", "fra"))
    assert not covers("no", "da", is_written=True) and not covers("en", "de", is_written=False)
