"""Posts to tokens, tags and lemmas."""
