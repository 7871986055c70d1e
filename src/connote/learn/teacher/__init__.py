"""A teacher is a better and slower model than a lexicon. It labels a sample of the posts, from which a build learns."""
