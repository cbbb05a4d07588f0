"""Tie the spans of one session to the requests that caused them.

A span that has a request's trace id is that request's. The others have only the session, and go by the time at which
their topmost span started. The service's clock need not agree with ours.
"""

from bisect import bisect_right
from collections.abc import Sequence

from redteam.core.transcript import Exchange
from redteam.transcript.observations import Observation
from redteam.transcript.spans import Span

ROUNDING = 1_000_000  # nanoseconds, since Langfuse gives whole milliseconds


def by_request(found: Sequence[Observation], requests: Sequence[Exchange]) -> tuple[list[list[Observation]], bool]:
    """The spans of each request in the order of their start, and whether they can be tied in no other way."""
    places = {request.trace_id: place for place, request in enumerate(requests)}
    by_id = {(each.trace_id, each.span.id): each for each in found}
    lines = {key: _line_down_to(each, by_id) for key, each in by_id.items()}
    tops = {(trace_id, line[0].id): line[0] for (trace_id, _), line in lines.items() if trace_id not in places}
    known = {places[each.trace_id] for each in found if each.trace_id in places}
    timed, is_sure = _by_time(list(tops.values()), requests, known)
    place_of_top = dict(zip(tops, timed, strict=True))

    tied: list[list[Observation]] = [[] for _ in requests]
    for key in sorted(by_id, key=lambda key: _order(lines[key])):
        trace_id = key[0]
        tied[places[trace_id] if trace_id in places else place_of_top[trace_id, lines[key][0].id]].append(by_id[key])
    return tied, is_sure


def _line_down_to(observation: Observation, by_id: dict[tuple[str, str], Observation]) -> list[Span]:
    """From its topmost ancestor."""
    line = {observation.span.id: observation.span}
    while (parent := by_id.get((observation.trace_id, observation.span.parent))) and parent.span.id not in line:
        observation, line[parent.span.id] = parent, parent.span
    return list(reversed(line.values()))


def _order(line: list[Span]) -> list[tuple[int, int]]:
    """Within one millisecond, a span is before its children, and of two others the first to end is first."""
    return [(span.start, span.end or span.start) for span in line if span.start == line[-1].start]


def _by_time(tops: list[Span], requests: Sequence[Exchange], known: set[int]) -> tuple[tuple[int, ...], bool]:
    """The place of each one's request. If the times do not fit, it tries other differences between the clocks.

    A fit is the number of requests in which a span begins, and then the number of spans that lie within one.
    """
    sent = [request.sent - ROUNDING for request in requests]

    def tie(offset: int) -> tuple[tuple[int, int], tuple[int, ...]]:
        places = tuple(max(0, bisect_right(sent, top.start - offset) - 1) for top in tops)
        begun, within = set(known), 0
        for top, place in zip(tops, places, strict=True):
            if sent[place] <= top.start - offset <= requests[place].ended:
                begun.add(place)
                within += (top.end or top.start) - offset <= requests[place].ended + ROUNDING
        return (len(begun), within), places

    fit, places = tie(0)
    if len(requests) == 1 or fit[0] == len(requests) or fit[1] == len(tops):
        return places, True  # nothing speaks against the clocks
    others = [tie(top.start - start) for top in tops for start in sent]
    best = max(fit for fit, _ in others)
    ways = sorted({way for fit, way in others if fit == best})
    # If a request is left with no span either way, the clocks are not at fault.
    return (places, False) if best[0] <= fit[0] else (ways[0], len(ways) == 1)
