"""Take from excerpts what could identify or reach a person. Pages are made to be shared."""

import numpy as np
import polars as pl

from connote.runtime.runs import owners, runs
from connote.text import tokenizer as tok
from connote.text.keys import code_points
from connote.text.markup import clean, strings
from connote.text.tokenizer import Tokens

NAME_MARK, LINK_MARK = "\ufdd0", "\ufdd1"  # noncharacters, which stand in for each letter of a token
PLAIN_STREETS = "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln"  # which count in lower case too
STREETS = f"{PLAIN_STREETS}|drive|dr|court|ct|place|pl|terrace|parkway|pkwy|highway|hwy|close|square|crescent|way"
NAME = rf"[\w{NAME_MARK}]"
# In this order. E-mail and Mastodon addresses reach beyond the token of a mention.
MASKS = {
    rf"(?:{NAME}+[.'+%-])*(?:{NAME}*[@{NAME_MARK}]{NAME}+(?:[.-]{NAME}+)*)+": "@user",
    rf"[\w.'+%-]+['+%]{LINK_MARK}+": "[link]",  # as in jo+news@mail.example
    r"[\w.-]+\.\p{L}{2,}/\S*\w": "[link]",  # in a domain that the tokenizer doesn't know
    r"\+?\(?\d(?:[\s.()/\p{Pd}]{0,3}\d){6,}": "[number]",  # a phone's or a card's, in groups
    r"[A-Za-z]*\d{5,}[A-Za-z\d]*": "[number]",  # a ticket's, an account's or a postcode
    rf"\d{{1,5}}[A-Za-z]?,? (?:[A-Z\d][A-Za-z\d'’]*\.? ){{1,3}}(?i:{STREETS})(?-u:\b)": "[address]",
    rf"\d{{1,5}}[a-z]?,? (?:[a-z'’]+ ){{1,2}}(?:{PLAIN_STREETS})(?-u:\b)": "[address]",
}
MAY_NEED_MASKS = rf"[\d@/]|['+%]{LINK_MARK}|[^\s{NAME_MARK}]{NAME_MARK}|{NAME_MARK}[^\s{NAME_MARK}]"
PARTS = ("before", "marked", "after")


def with_marks(texts: pl.Series, tokens: Tokens | None = None) -> pl.Series:
    """The cleaned texts, with a mark for each letter of a mention or a link, so that no other letter moves."""
    if texts.is_empty():
        return texts
    tokens, (letters, starts) = tokens or tok.tokenize(texts), code_points(clean(texts))
    chosen = np.flatnonzero(tokens.flags >> tok.KIND_SHIFT == tok.PLACEHOLDER)
    is_name = tokens.edges[chosen + 1] - tokens.edges[chosen] == len(tok.USER)
    edges = (tokens.spans[chosen] + starts[owners(tokens.offsets)[chosen], None]).ravel()
    for mark, is_meant in ((NAME_MARK, is_name), (LINK_MARK, ~is_name)):
        letters[runs(edges, 2 * np.flatnonzero(is_meant))[1]] = ord(mark)
    return strings(letters, starts).rename(texts.name)


def _masked(text: pl.Expr) -> pl.Expr:
    for pattern, mask in MASKS.items():
        text = text.str.replace_all(pattern, mask)
    return text


def _masked_parts(parts: pl.DataFrame) -> pl.DataFrame:
    """Where the marked words are part of something private, nothing is marked."""
    before, marked, after, whole = map(pl.col, (*PARTS, "whole"))
    parts = parts.select(_masked(pl.col(PARTS)), whole=_masked(before + marked + after))
    is_apart, place = before + marked + after == whole, before.str.len_chars()
    return parts.select(
        before=pl.when(is_apart).then(before).otherwise(whole.str.head(place)),
        marked=pl.when(is_apart).then(marked).otherwise(pl.lit("")),
        after=pl.when(is_apart).then(after).otherwise(whole.str.slice(place)),
    )


def masked_excerpts(parts: pl.DataFrame, letters_before: int, letters_after: int) -> pl.DataFrame:
    """Mask the PARTS, which come `with_marks`, and then shorten them: a number that was cut first would slip through.

    >>> parts = {"before": "ring +1 (212) 555-0100 or ", "marked": "mail", "after": " jo@b.example on flight 1234"}
    >>> masked_excerpts(pl.DataFrame(parts), 12, 50).row(0)
    ('…[number] or ', 'mail', ' @user on flight 1234')
    """
    before, marked, after = map(pl.col, PARTS)
    rows = parts.select((before + marked + after).str.contains(MAY_NEED_MASKS).arg_true()).to_series()
    masked = _masked_parts(parts[rows])
    parts = pl.DataFrame([parts[name].clone().scatter(rows, masked[name]) for name in PARTS])
    parts = parts.select(pl.all().str.replace_all(f"{NAME_MARK}+", "@user").str.replace_all(f"{LINK_MARK}+", "[link]"))

    is_long_before, is_long_after = before.str.len_chars() > letters_before, after.str.len_chars() > letters_after
    return parts.select(
        before=pl.when(is_long_before).then("…" + before.str.tail(letters_before)).otherwise(before),
        marked=marked.str.head(letters_after),
        after=pl.when(is_long_after).then(after.str.head(letters_after) + "…").otherwise(after),
    )
