"""The lexicon: its table, its files, seeds, corrections and scoring."""
