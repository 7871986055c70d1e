"""Questions put to lexicons and corpora: how good, on posts and on words, and what changed over time."""
