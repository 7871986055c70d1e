"""A lexicon's page, served on this machine: corrections go to disk, and their effects show at once."""
