"""Word tables in any format in, and lexicons in other tools' formats out."""
