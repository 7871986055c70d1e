"""Take from excerpts what could identify or reach a person. Pages are made to be shared."""

import polars as pl

from connote.runtime.kernels import owners, runs
from connote.text import tokenizer as tok
from connote.text.keys import code_points
from connote.text.markup import clean, strings

NAME_MARK, LINK_MARK = "\ufdd0", "\ufdd1"  # noncharacters, which stand in for each letter of a token
STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|terrace|parkway|pkwy|highway|hwy"
)
# In this order. E-mail and Mastodon addresses reach beyond the token of a mention.
MASKS = {
    rf"[\w.+%@-]*[@{NAME_MARK}][\w{NAME_MARK}@](?:[\w.{NAME_MARK}@-]*[\w{NAME_MARK}])?": "@user",
    f"{LINK_MARK}+": "[link]",
    r"\+?\(?\d(?:[\s.()/\p{Pd}]{0,3}\d){6,}": "[number]",  # a phone's or a card's, in groups
    r"[A-Za-z]*\d{5,}[A-Za-z\d]*": "[number]",  # a ticket's, an account's or a postcode
    rf"\d{{1,5}}[A-Za-z]? (?:[A-Z\d][A-Za-z\d]*\.? ){{1,3}}(?i:{STREETS}|way)(?-u:\b)": "[address]",
    r"\d{1,5}[a-z]? (?:[a-z]+ ){1,2}(?:street|st|avenue|ave|rd|boulevard|blvd)(?-u:\b)": "[address]",
}


def _with_marks(texts: pl.Series) -> pl.Series:
    """The tokenizer knows mentions and links best."""
    tokens, (letters, starts) = tok.tokenize(texts), code_points(clean(texts))
    chosen = (tokens.flags >> tok.KIND_SHIFT == tok.PLACEHOLDER).nonzero()[0]
    is_name = tokens.edges[chosen + 1] - tokens.edges[chosen] == len(tok.USER)
    edges = (tokens.spans + starts[owners(tokens.offsets), None]).ravel()
    for mark, marked in ((NAME_MARK, chosen[is_name]), (LINK_MARK, chosen[~is_name])):
        letters[runs(edges, 2 * marked)[1]] = ord(mark)
    return strings(letters, starts)


def masked(texts: pl.Series) -> pl.Series:
    """
    >>> masked(pl.Series(["@ann ring +1 (212) 555-0100 or jo@b.example about flight 1234, ticket AB0162345"])).item()
    '@user ring [number] or @user about flight 1234, ticket [number]'
    """
    texts = _with_marks(texts) if len(texts) else texts
    for pattern, mask in MASKS.items():
        texts = texts.str.replace_all(pattern, mask)
    return texts


def masked_excerpts(parts: pl.DataFrame, letters_before: int, letters_after: int) -> pl.DataFrame:
    """Mask `before`, `marked` and `after`, and then shorten them: a number that was cut first would slip through."""
    before, marked, after = pl.col("before"), pl.col("marked"), pl.col("after")
    whole = masked(parts["before"] + parts["marked"] + parts["after"])
    parts = pl.DataFrame({name: masked(parts[name]) for name in ("before", "marked", "after")} | {"whole": whole})

    # Where the marked words are part of something private, nothing is marked.
    is_apart, place = before + marked + after == pl.col("whole"), before.str.len_chars()
    parts = parts.select(
        before=pl.when(is_apart).then(before).otherwise(pl.col("whole").str.head(place)),
        marked=pl.when(is_apart).then(marked).otherwise(pl.lit("")),
        after=pl.when(is_apart).then(after).otherwise(pl.col("whole").str.slice(place)),
    )
    return parts.select(
        before=pl.when(place > letters_before).then("…" + before.str.tail(letters_before)).otherwise(before),
        marked=marked.str.head(letters_after),
        after=pl.when(after.str.len_chars() > letters_after).then(after.str.head(letters_after) + "…").otherwise(after),
    )
