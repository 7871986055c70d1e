"""A table as people save it reads as the clean one does, or the message says what to pass."""

import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import connote
from connote import ConnoteError
from connote.io import delimited, streams

POSTS = [("Café is very good, I’m glad", 1), ('it was "bad"; so\nvery bad', -1), ("null", 0)]


@pytest.fixture
def read(tmp_path):
    def written(data, name="posts.csv", **reading):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return connote.read(tmp_path / name, **reading)

    return written


def table(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def column(name, cells):
    return table([("text", name), *(("a", cell) for cell in cells)])


ROWS = [("text", "label"), *((text, ("neutral", "Positive", "NEG")[label]) for text, label in POSTS)]


@pytest.mark.parametrize(
    "data",
    [
        *(table(ROWS, delimiter=separator) for separator in ",;\t|"),
        *(table(ROWS).encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(table(ROWS, lineterminator=end, quoting=csv.QUOTE_ALL) for end in ("\n", "\r", "\r\r\n")),
        table([["Posts"], ["Exported", "in March"], [], *ROWS, ["", " "]]),
        table([(" Tweet Text ", "SENTIMENT"), *ROWS[1:]]),
        table([("How was your trip today?", "Mood"), *ROWS[1:]]),
        table([["Export", "March"], ["n", "msg", "mood"], *([k, *row] for k, row in enumerate(ROWS[1:]))]),
        table([ROWS[0], *((*row, "") for row in ROWS[1:])]),
        table(ROWS[1:]),
        "sep=;\n" + table(ROWS, delimiter=";"),
    ],
)
@pytest.mark.parametrize("name", ["posts.csv", "posts.txt"])
def test_dialects(data, name, read):
    assert read(data, name).select("row", "text", "label").rows() == [(k, *post) for k, post in enumerate(POSTS)]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.csv", 'text\nhello, world\n"a, b"\n\n""\nNA\n', ["hello, world", "a, b", "", "NA"]),
        ("a.csv", "I love it\nI hate it, truly\nok\n", ["I love it", "I hate it, truly", "ok"]),
        ("a.csv", "Customer feedback\ngood\n", ["good"]),
        ("a.csv", 'text,label\n"a" b,pos\n5" c,neg\n"d,pos\ne,neg\n', ['"a" b', '5" c', '"d', "e"]),
        ("a.csv", 'text,label\n"say "hi" ok","pos"\n"a \\"b\\" c",neg\n', ['say "hi" ok', 'a "b" c']),
        ("a.csv", 'id, text\n1, "a, b"\n2\n', ["a, b", None]),
        ("a.csv", "subreddit,title,comment\nx,Title,hi\n", ["hi"]),
        ("a.csv", "subreddit,body\nx,[deleted]\nx,hi\n", [None, "hi"]),
        ("a.tsv", 'id\ttext\n1\t"open\n2\tmid\n3\tclose"\n', ['"open', "mid", 'close"']),
        ("a.tsv", 'text\tid\n"open\t1\nclose"\t2\n', ['"open', 'close"']),
        ("a.txt", "I love it, really\r\nI hate it, truly\r\n", ["I love it, really", "I hate it, truly"]),
        *(
            ("a.txt", "\n".join(lines), lines)
            for lines in (
                ["missing my sister", "so tasty to me", "Yay, the sun is out"],
                ["no comma in this", "Friday at last,and no school", "Oh well,never mind that"],
                ["Friday at last,and no school", "Oh well,never mind that", "I said so,did I not"],
            )
        ),
        ("a.txt", '{"a" smile\n\nb', ['{"a" smile', "", "b"]),
        ("a.txt", "this is good\t1\nthis is bad\t0\n", ["this is good", "this is bad"]),
        ("a.csv", 'id,text\n1,"Prices:\n2,50 each"\n7,"Hi\nyes, it is"\n', ["Prices:\n2,50 each", "Hi\nyes, it is"]),
        ("a.csv", 'text,label\n"Far,40 miles\nto go",1\n', ["Far,40 miles\nto go"]),
        ("a.csv", "I love it\nreview\nI hate it\n", ["I love it", "review", "I hate it"]),
        ("a.csv", "text,label\n", []),
        ("a.csv", "", []),
    ],
)
def test_stray_quotes_and_bare_files(name, data, expected, read):
    assert read(data, name)["text"].to_list() == expected


@pytest.mark.parametrize("row", ["{k},{text}", "{text},positive", "2024-03-0{k},{text},ann", "ann,{text}", "{text};1"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_two_stray_quotes_swallow_no_rows(row, end, read):
    texts = ['"Never again', "Lovely trip today", "Awful delay today", 'The screen is big"', "Fine trip"]
    header = row.format(k="id", text="text").replace("positive", "label").replace("2024-03-0", "").replace(";1", ";n")
    lines = [header, *(row.format(k=k, text=text) for k, text in enumerate(texts, 1))]
    with pytest.warns(connote.DamageWarning, match="line 2: a quote"):
        assert read(end.join(lines))["text"].to_list() == texts


@pytest.mark.parametrize("block", [8, streams.BLOCK])
def test_swallowed_rows_are_found_after_blank_lines_and_posts_of_several_lines(block, read, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", block)
    before = '1,"A ""fine""\ntrip,\nthanks"\n\n\n2,"Late, again"\n' * 40
    with pytest.warns(connote.DamageWarning, match="line 242: a quote"):
        posts = read(f'id,text\n{before}3,"Never again\n4,The screen is big"\n5,Fine trip\n')
    assert posts["text"][-4:].to_list() == ["Late, again", '"Never again', 'The screen is big"', "Fine trip"]


def test_two_digit_years_are_read_where_the_days_show_their_place(read):
    days = [f"{day}-03-24" for day in range(13, 20)]
    assert read(column("date", days))["time"].dt.strftime("%F")[0] == "2024-03-13"
    assert read(column("date", ["24-03-13"]), date_order="year-first")["time"].dt.strftime("%F")[0] == "2024-03-13"


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text('ab ,;\t"\r\né'), min_size=1, max_size=12), st.sampled_from(",;\t"), st.integers(24, 99))
def test_no_cut_between_chunks_changes_a_text(tmp_path_factory, texts, separator, chunk):
    path = tmp_path_factory.getbasetemp() / "chunks.csv"
    path.write_bytes(table([("id", "text", "n"), *((1, text, 2) for text in texts)], delimiter=separator).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK", chunk)
        assert connote.read(path)["text"].fill_null("").to_list() == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Positive ", "neg", "NEUTRAL", "", "n/a", "негативный"], [1, -1, 0, None, None, -1]),
        (["0", "1"], [-1, 1]),
        (["TRUE", "false"], [1, -1]),
        (["0.0", "2", "4.0"], [-1, 0, 1]),
        (["−1", "0", "+1"], [-1, 0, 1]),
        (["-2", "1"], [-1, 0.5]),
        (["1 star", "4,5", "5 stars"], [-1, 0.75, 1]),
        (["1", "5.5", "10"], [-1, 0, 1]),
        (["", ""], [None, None]),
    ],
)
def test_label_scales(cells, expected, read):
    assert read(column("rating", cells))["label"].to_list() == expected


MARCH = "2024-03-13 21:30:00"


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (MARCH, "2024-03-13T21:30:00.000Z|2024-03-14T03:00:00+05:30|2024-03-13 21:30|2024/03/13 23:30 GMT+2"),
        (MARCH, "13/3/2024 9:30 PM|3/13/24 21:30|13.03.2024 21:30|March 13th, 2024 at 9:30 p.m."),
        (MARCH, "Wed Mar 13 21:30:00 +0000 2024|Wed, 13 Mar 2024 14:30:00 PDT|9:30 PM · Mar 13, 2024"),
        (MARCH, "1710365400|1710365400000|1710365400000000000|45364.895833|20240313213000"),
        ("2024-03-13 00:00:00", "2024-03-13|13-03-2024|13/03/24|13-Mar-24|20240313|45364"),
        ("2024-03-01 00:00:00", "01.03.2024|2024-03|Mar 2024"),
        ("1999-03-13 00:00:00", "13/3/99"),
        (None, "yesterday|09:30|0|2024-13-45|0001-01-01"),
    ],
)
def test_date_spellings(expected, spellings, read):
    for cell in spellings.split("|"):
        assert read(column("date", [cell]))["time"].dt.strftime("%F %T")[0] == expected, cell


@pytest.mark.parametrize(
    ("data", "message", "option", "expected"),
    [
        ("text,body\na,b c d\n", "text or body.*--text-column", {"text_column": "Body"}, ("b c d", None, None)),
        ("Great\nawful\n", "header or a post", {"text_column": "column_1"}, ("Great", None, None)),
        ("msg\nawful\n", "--text-column 'msg'", {"text_column": "msg"}, ("awful", None, None)),
        ("text,label,polarity\na,0,1\n", "--label-column", {"label_column": "polarity"}, ("a", 1, None)),
        (column("label", "012"), "0, 1, 2.*--label-values", {"label_values": "0=neu,1=pos,2=neg"}, ("a", 0, None)),
        (column("label", ["mixed"]), "'mixed'.*--label-values", {"label_values": "mixed=skip"}, ("a", None, None)),
        (column("date", ["1/3/2024"]), "1/3/2024.*--date-order", {"date_order": "day-first"}, ("a", None, 3)),
        (column("date", ["1/3/2024"]), "1/3/2024.*--date-order", {"date_order": "month-first"}, ("a", None, 1)),
        (column("date", ["24-03-13", "24-04-14"]), "or year-first", {"date_order": "day-first"}, ("a", None, 3)),
        (column("date", ["24/03/01", "24/04/02"]), "or year-first", {"date_order": "year-first"}, ("a", None, 3)),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(data, message, option, expected, read):
    with pytest.raises(ConnoteError, match=message):
        read(data)
    assert read(data, **option).select("text", "label", pl.col("time").dt.month()).row(0) == expected


@pytest.mark.parametrize("cells", ["123", "1234", "1234567", ["-1", "0", "1", "2"], ["0", "100"]])
def test_scales_are_not_guessed(cells, read):
    with pytest.raises(ConnoteError, match="--label-values"):
        read(column("label", cells))


def test_one_column_of_posts_with_separators_is_not_read_row_by_row(file, monkeypatch):
    monkeypatch.setattr(delimited._Table, "lenient", None)
    texts = ["fish; chips", "tea; cake; jam", "a | b", "yes, please", "late\nagain"]
    assert connote.read(file(pl.DataFrame({"text": texts}).write_csv()))["text"].to_list() == texts
