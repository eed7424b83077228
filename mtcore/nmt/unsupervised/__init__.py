"""Translation learned from two monolingual corpora. The manual describes the method."""
