"""Add posts to a build without fitting all of them again."""
