"""Translation models from Hugging Face, converted once and run by CTranslate2 on the CPU."""
