"""Kernels check no bounds, so they are compiled once with checks and given random text."""

import os
import subprocess
import sys

from test_tokenizer import PIECES

SCRIPT = f"""
import random, polars as pl, connote
from connote.text import recognition
from connote.text.languages import LANGUAGES
from connote.text.tokenizer import Conventions, tokenize_one
random.seed(0)

pieces = {PIECES!r} + ["a", "\\U0010ffff", "\\0"]
texts = ("".join(random.choices(pieces, k=k % 12)) for k in range(60000))
assert sum(len(tokenize_one(text, Conventions(k % 5 == 0)).keys) for k, text in enumerate(texts)) > 100_000

pieces = [*"-' #1.。aaIıـَوال好不カーなかった좋았다𠀀", "sev", "medim", "lerinden", "好" * 300]
texts = pl.Series(["".join(random.choices(pieces, k=k % 9)) for k in range(4000)])
for code in ("ar", "ja", "ko", "tr", "zh"):
    tokens = LANGUAGES[code].tokenize(texts)
    assert len(set(LANGUAGES[code].analyse(tokens).sources.tolist())) == len(tokens.keys)  # each gives a word
recognition.likeliest(tokens, recognition.prior_expecting("en"))

pieces = [*"tea cup @tea #notgoodtea not good but . , like".split(), "so " * 50]
texts = [" ".join(random.choices(pieces, k=k % 15)) for k in range(2000)]
assert connote.load("en").score(texts, target="tea,tea cup,cup tea cup,cup")["label"].count() > 1000
"""


def test_nothing_is_read_out_of_bounds(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "compiling" in done.stderr
