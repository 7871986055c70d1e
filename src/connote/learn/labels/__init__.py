"""One label for each post: from its column, its emoticons, or a model."""
