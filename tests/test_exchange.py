import numpy as np
import pytest

from connote.corpus import exchange
from connote.corpus.exchange import Exchange, Parcel, joined
from connote.corpus.workers import Threads

RECORD = np.dtype([("number", np.int64), ("to", np.int64), ("length", np.int32)])


def sent_and_received(senders, partitions, records_each):
    random, through = np.random.default_rng(0), Exchange.among(partitions, lambda records: records["to"], Threads())
    records = np.zeros(senders * records_each, RECORD)
    records["number"] = np.arange(len(records))
    records["to"], records["length"] = random.integers(partitions, size=len(records)), records["number"] % 3
    parcels = (Parcel(part, np.repeat(part["number"], part["length"])) for part in np.split(records, senders))
    sent = list(map(through.send, parcels))
    return records, sent, through.received(sent)


@pytest.mark.parametrize("partitions", [1, 4, 5, 70])
def test_each_record_arrives_with_its_tokens_and_in_order(partitions, monkeypatch):
    monkeypatch.setattr(exchange, "FAN_OUT", 4)
    monkeypatch.setattr(exchange, "BYTES_AT_ONCE", 3000)
    records, _, received = sent_and_received(6, partitions, 300)
    assert len(received) == partitions
    for number, (arrived, tokens) in enumerate(map(joined, received)):
        assert np.array_equal(arrived, records[records["to"] == number])
        assert np.array_equal(tokens, np.repeat(arrived["number"], arrived["length"]))


def test_the_pieces_grow_with_the_corpus_and_not_with_its_square(monkeypatch):
    monkeypatch.setattr(exchange, "FAN_OUT", 8)
    _, sent, received = sent_and_received(senders=64, partitions=64, records_each=1000)
    assert sum(map(len, sent)) == 64 * 8 and sum(map(len, received)) == 64
