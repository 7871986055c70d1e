"""Self-contained pages that show a lexicon, or a drift."""
