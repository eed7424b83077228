"""Translation models from Hugging Face, converted once and run by CTranslate2."""

import warnings

import transformers

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
