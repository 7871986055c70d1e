"""What a corpus shows of each word."""
