"""While a command compiles the tokenizer, a second process compiles the steps that come after it.

Numba compiles on one core. The two processes meet only in its cache, so the command loses nothing if this one is late.
"""

import atexit
import gc
import subprocess
import sys

from connote.runtime.threads import thread_count

POST = "I like this #longjoinedhashtag"  # it needs the tagger and the speller


def start() -> None:
    if thread_count() > 1:
        # With -P, no module is looked for in the user's folder.
        command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        helper = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
        atexit.register(helper.wait)
        atexit.register(helper.terminate)  # the last to be registered is the first to run


def compile_later_steps() -> None:
    import connote
    from connote.text import recognition
    from connote.text.tokenizer import tokenize_one

    scorer, tokens = connote.load("en").scorer, tokenize_one(POST)
    import connote.runtime.compiler  # from here on, nothing is interpreted

    recognition.log_likelihoods(tokens)
    scorer.language.tags(tokens)
    scorer.score_tokens(tokens)


if __name__ == "__main__":
    gc.disable()
    compile_later_steps()
