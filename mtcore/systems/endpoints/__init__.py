"""Language models behind endpoints, as translators and as judges."""
