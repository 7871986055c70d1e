import pytest

import connote
from conftest import CASES
from connote import ConnoteError, DamageWarning
from connote.io import streams


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("macroman.csv", "mac-roman", "I don’t like this train"),
        ("cp1250.csv", "cp1250", "Świetna obsługa i miły konduktor"),
        ("sjis.csv", "cp932", "電車がとても快適でした"),
        ("koi8.csv", "koi8-r", "Отличный поезд и добрый проводник"),
        ("u16ru.txt", "utf-16-le", "Отличный поезд"),
    ],
)
def test_the_true_text_and_the_name_of_its_encoding(name, encoding, text, run):
    assert connote.read(CASES / "posts" / name)["text"][0] == text
    assert f"Encoding: {encoding}." in run("score", CASES / "posts" / name)[2]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in ("¡¡Qué día!!", "año", "El niño está aquí", "não é bom", "It’s “ok” for £5")),
        *(("cp1251", text) for text in ("Привет", "ужас", "Всё отлично, iPhone работает")),
        ("utf-16-le", "hello there"),
    ],
)
def test_small_files(encoding, text, file):
    assert connote.read(file(f"text\r\n{text}\r\n".encode(encoding)))["text"].to_list() == [text]


@pytest.mark.parametrize("chunk", [20_000, streams.CHUNK])
@pytest.mark.parametrize(
    ("encoding", "text"), [("mac-roman", "It isn’t good and I don’t like it"), ("cp1251", "Очень плохой поезд")]
)
def test_the_first_sign_of_an_encoding_may_come_late(encoding, text, chunk, file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", chunk)
    data = "text,n\r" + "The train has left,1\r" * 3000 + f"{text},2\r" * 3
    assert connote.read(file(data.encode(encoding)))["text"].to_list()[2999:] == ["The train has left", *[text] * 3]


def test_a_broken_byte_after_the_sample_damages_one_record(file):
    data = b"text,n\n" + "Lovely trip 😀,1\n".encode() * 100 + b"caf\xe9,2\n"
    with pytest.warns(DamageWarning, match="line 102: not UTF-8"):
        assert connote.read(file(data))["text"].to_list() == ["Lovely trip 😀"] * 100


def test_a_broken_byte_in_the_header_is_no_crash(run):
    path = CASES / "posts" / "hdr_bad.csv"
    assert "Scored 2 posts" in run("score", path)[2]
    assert connote.read(path, encoding="utf-8")["text"].to_list() == ["Lovely trip 😀", "Awful delay 😡"]


@pytest.mark.parametrize("text", ["I don´t like it", "The décor was a cliché", "not\xa0good"])
def test_english_with_one_odd_character(text, file):
    data = "text\n" + "The staff were friendly and the room was clean\n" * 50 + f"{text}\n"
    assert connote.read(file(data.encode("cp1252")))["text"][-1] == text


@pytest.mark.parametrize("rows", [1, 2000])
def test_control_codes_make_no_file_binary(rows, file):
    assert len(connote.read(file("text\n" + "a fine day\n" * rows + "a \x1b[32mgreen\x1b[0m\x08 day\n"))) == rows + 1


def test_a_named_encoding(file):
    assert connote.read(file("text\nżółć\n".encode("cp852")), encoding="cp852")["text"][0] == "żółć"
    for wrong in ("nope", "zip"):
        with pytest.raises(ConnoteError, match="no encoding called"):
            connote.read(file("text\na\n"), encoding=wrong)


def test_a_control_code_in_a_plain_start_does_not_settle_the_encoding(file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", 64)
    path = file("text\n" + "a page\x0c ends\x7f here\n" * 20 + "très bien 😀 déjà évité\n" * 3)
    assert connote.read(path)["text"][-1] == "très bien 😀 déjà évité"
