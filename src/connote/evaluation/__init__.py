"""How good a lexicon is, on words and on posts."""
