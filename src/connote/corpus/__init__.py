"""Files and tables in, batches of posts out."""
