"""Files and tables in and out: posts from any format or platform, and tables of results."""
