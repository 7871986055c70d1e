"""Platforms' dumps and archives give each writer's own words, whole and once."""

import json
import shutil

import pytest

import connote
from conftest import CASES

DUMPS = CASES / "platforms"
LONG = (
    "Lovely start to the Quillby ferry trip, friendly crew and a great view of the harbour as we set off this morning "
    "on time but then the engine failed, awful food, filthy toilets, the worst day of my life, a horrible disaster"
)
EXPECTED = {
    "reddit_thread.json": ["Quillby ferry\nHow was it?", "Lovely trip", "No, awful", "Agreed, horrible", "Filthy too"],
    "reddit_removed.jsonl": ["Nice"],
    "v2_page_retweet.jsonl": [LONG] * 4,
    "v2_flat_retweet.jsonl": [LONG] * 2,
    "snscrape_retweet.jsonl": [LONG] * 2,
    "twarc_csv.csv": ["The ferry today:\n\nawful\nfilthy\nhorrible"],
    "bsky_search.json": ["Lovely trip", "Awful trip"],
    "bsky_thread.json": ["Lovely trip today for us", "Awful trip for me though"],
    "masto_context.json": ["Lovely trip", "Awful trip", "Good trip"],
    "masto_archive": ["Lovely trip", "Horrible rant\n\nPier 4"],
    "xarchive": ["Rough crossing, felt sick", LONG, "Nice calm crossing"],
    "xarchive/data/tweets.js": [LONG, "Nice calm crossing"],
}


def texts(posts, **reading):
    return connote.read(posts, **reading)["text"].to_list()


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("name", EXPECTED)
def test_dumps(name):
    posts = connote.read(DUMPS / name)
    assert posts["text"].to_list() == EXPECTED[name]
    assert (posts["label"].count(), posts["time"].count()) == (0, len(posts))


@pytest.mark.parametrize("name", ["xarchive", "masto_archive"])
@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("in_a_folder", [False, True])
def test_packed_archives(name, kind, in_a_folder, tmp_path):
    path = shutil.make_archive(tmp_path / "a", kind, *((DUMPS, name) if in_a_folder else (DUMPS / name,)))
    assert texts(path) == texts(tmp_path) == EXPECTED[name]


def test_only_an_exports_own_files_are_left_out(file, tmp_path):
    shutil.copytree(DUMPS / "xarchive", tmp_path / "x")
    file("function(){}", "x/assets/js/main.js"), file("text\nMy own post\n", "x/mine.csv")
    file("id,subreddit,body\n1,a,A comment\n", "r/comments.csv"), file("id,direction\n1,up\n", "r/comment_votes.csv")
    file("id,body\n1,A private message\n", "r/messages.csv")
    assert texts(tmp_path) == ["A comment", *EXPECTED["xarchive"], "My own post"]


def test_an_archive_is_not_overwritten_by_its_scores(run, tmp_path):
    path = shutil.make_archive(tmp_path / "a", "zip", DUMPS / "xarchive")
    assert "also an input" in run("build", path, "--report", path)[2]


def test_reddits_markdown():
    found = texts(path := DUMPS / "reddit_quotes.jsonl")
    assert found[:4] == ["I liked it", "great ending", "I liked it", ""]
    assert found[5:9] == ["I liked it", "I liked it", "", "so great and lovely and awful and good nice"]
    assert connote.load().score(path)["score"][9] == 0  # the names of subreddits and users
    assert texts(DUMPS / "reddit_removed.jsonl", text_column="body") == ["Nice"]


@pytest.mark.parametrize(
    "text", [">_< ouch", ">:( no", ">.< no", "a > b", "snake_case_name", "f**k this sh*t", "2 * 3 * 4"]
)
def test_what_only_looks_like_markdown_stays(text, file):
    assert texts(file(lines({"subreddit": "a", "body": text}), "a.jsonl")) == [text]


def test_mastodons_warnings_boosts_and_quotes():
    found = texts(DUMPS / "masto_api.json")
    assert found[1:3] == ["Lovely trip", "Horrible, awful ferry rant\n\nPier 4, 9 am"]
    assert found[3].split() == ["ok", "good", "ab", "x"]


def test_nesting_that_starts_late_or_is_wrapped(file):
    plain = [{"id": "1", "edit_history_tweet_ids": ["1"], "text": "a"}] * 1500
    retweet = {"id": "2", "text": "RT @a: Lov…", "referenced_tweets": [{"type": "retweeted", "id": "3"}]}
    streamed = {"data": retweet, "includes": {"tweets": [{"id": "3", "text": "Lo…", "note_tweet": {"text": LONG}}]}}
    quote = {"id": "4", "text": "b", "referenced_tweets": [{"type": "quoted", "id": "3", "text": LONG}]}
    assert texts(file(lines(*plain, streamed, quote), "a.jsonl"))[-3:] == ["a", LONG, "b"]
    comments = [{"subreddit": "a", "body": "a", "replies": ""}] * 1500
    thread = {"subreddit": "a", "body": "b", "replies": [{"body": "c", "replies": [{"body": "d"}]}]}
    assert texts(file(lines(*comments, thread), "a.jsonl"))[-4:] == list("abcd")


def test_a_bluesky_thread_has_its_parents_and_no_moderation_labels(file):
    def view(text, **more):
        return {"post": {"uri": text, "record": {"text": text}, "labels": [{"val": "spam"}]}, **more}

    thread = view("b", parent=view("a"), replies=[{"uri": "x", "notFound": True}, view("c", replies=[view("d")])])
    posts = connote.read(file(json.dumps({"thread": thread}), "a.json"))
    assert (posts["text"].to_list(), posts["label"].count()) == (list("abcd"), 0)


def test_twitters_notices_are_no_posts(file):
    notices = ["@ann's account is temporarily unavailable because it violates the Twitter Media Policy. Learn more."]
    notices += ["This Tweet from @ann has been withheld in Germany based on local law(s). Learn more."]
    assert texts(file(lines(*({"id_str": "1", "text": text} for text in [*notices, "a"])), "a.jsonl")) == ["a"]


@pytest.mark.parametrize(
    "value",
    [
        {"thread": [{"uri": "1", "value": {"$type": "item", "post": {"record": {"text": text}}}} for text in "ab"]},
        [{"type": "mention", "account": {"acct": "x"}, "status": {"content": f"<p>{text}</p>"}} for text in "ab"],
        [{"text": "a", "replies": [{"text": "b"}]}],
        [{"review": text, "items": ["shoe", "hat"]} for text in "ab"],
    ],
)
def test_other_wrappings(value, file):
    assert texts(file(json.dumps(value), "a.json")) == ["a", "b"]
