"""A glossary's terms, and finding them in a text whatever their inflection."""
