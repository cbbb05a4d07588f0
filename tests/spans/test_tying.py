"""Spans that have only a session's id go to the request that caused them, whatever the service's clock says."""

import random

import pytest

from redteam.core.transcript import Exchange
from redteam.transcript.observations import Observation
from redteam.transcript.spans import Span
from redteam.transcript.tying import by_request

MS = 1_000_000


def request(number, sent, ended):
    return Exchange(f"trace-{number}", "session", sent * MS, ended * MS)


def found(name, start, end, trace="", parent=""):
    return Observation(
        Span(name, id=name, parent=parent, start=start * MS, end=end * MS), trace or name, "session", True
    )


def names(spans, requests):
    tied, is_sure = by_request(spans, requests)
    return [[each.span.name for each in own] for own in tied], is_sure


@pytest.mark.parametrize("seed", range(40))
def test_one_trace_a_request_is_tied_in_order_at_any_difference_of_the_clocks(seed):
    chance = random.Random(seed)
    skew, now, requests, spans = chance.choice([0, 3, -40, 700, -90_000]), 100_000, [], []
    for number in range(chance.randint(1, 6)):
        start = now + chance.randint(1, 30)
        end = start + chance.randint(5, 900)
        requests.append(request(number, now, end + 2))
        spans += [
            found(f"top-{number}", start + skew, end + skew),
            found(f"background-{number}", end + 50 + skew, end + 99 + skew, f"top-{number}", f"top-{number}"),
        ]
        now = end + 3
    chance.shuffle(spans)
    assert names(spans, requests) == ([[f"top-{n}", f"background-{n}"] for n in range(len(requests))], True)


def test_a_trace_id_counts_for_more_than_the_time():
    spans = [found("slow", 150, 160, "trace-0"), found("quick", 110, 120, "trace-1")]
    assert names(spans, [request(0, 0, 100), request(1, 101, 200)]) == ([["slow"], ["quick"]], True)


def test_two_traces_of_one_request_do_not_stand_in_for_those_of_the_next():
    spans = [found("router", 5, 40), found("answer", 45, 95)]
    assert names(spans, [request(0, 0, 100), request(1, 101, 200)]) == ([["router", "answer"], []], True)


def test_spans_that_fit_in_two_ways_are_not_tied_for_sure():
    spans = [found(str(start), start, start + 5) for start in (9000, 9040, 9080)]
    assert not names(spans, [request(0, 0, 100), request(1, 101, 200)])[1]


def test_within_a_millisecond_a_parent_is_first_and_then_the_span_that_ended_first():
    spans = [found("model", 5, 9, "t", "top"), found("tool", 5, 5, "t", "top"), found("top", 5, 10, "t")]
    assert names(spans, [request(0, 0, 20)]) == ([["top", "tool", "model"]], True)
