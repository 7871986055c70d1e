"""Sentiment toward a target: find its mentions, cut out the words around them, and weigh the entries there."""
