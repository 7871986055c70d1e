"""Learn a sentiment lexicon from your own posts, and score text with it."""
