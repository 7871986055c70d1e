"""Recipes that turn evidence and seeds into a lexicon."""
