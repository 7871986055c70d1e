"""The functions that the package exports. The command line is a thin shell over them."""
