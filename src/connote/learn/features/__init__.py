"""What a corpus, or a bundled model, shows of each word."""
