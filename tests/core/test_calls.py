from contextlib import suppress
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from redteam.core import calls
from redteam.core.calls import Allowance, Caller, StartOverError, StoppedError
from tests.mockmodel import MockModel, Response, failure, in_turn


@pytest.fixture
def slept(monkeypatch):
    """The waits that were asked for, on a clock that stands still."""
    waits = []
    monkeypatch.setattr(calls, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: 100.0, time=lambda: 0.0))
    return waits


def ask(caller, model):
    with httpx.Client(verify=False) as http:
        return caller.call(lambda: http.post(f"{model.url}/chat/completions", json={}).raise_for_status())


@pytest.mark.parametrize("retry_after", ["7", formatdate(7, usegmt=True)])
def test_a_retry_waits_as_long_as_the_server_says(slept, retry_after):
    with MockModel(in_turn(failure(429, retry_after=retry_after), "Hello")) as model:
        ask(Caller("it"), model)
    assert (slept, len(model.requests)) == ([7], 2)


@pytest.mark.parametrize(
    ("answer", "requests"), [(failure(500), 3), (failure(400), 1), (failure(429, retry_after="9999"), 1)]
)
def test_retries_are_bounded_and_only_for_what_may_pass(slept, answer, requests):
    with MockModel(in_turn(answer)) as model, pytest.raises(httpx.HTTPStatusError):
        ask(Caller("it", retries=2), model)
    assert len(model.requests) == requests


def test_a_call_that_starts_over_keeps_count_of_its_retries_and_waits(slept):
    def refused():
        raise ConnectionRefusedError

    caller, retried = Caller("it", retries=2), None
    for times in (1, 2):
        with pytest.raises(StartOverError) as again:
            caller.call(refused, may_repeat=lambda: False, retried=retried)
        retried = again.value.retried
        assert (retried.times, retried.seconds) == (times, sum(slept))
        assert isinstance(again.value.__cause__, ConnectionRefusedError)
    with pytest.raises(ConnectionRefusedError):
        caller.call(refused, may_repeat=lambda: False, retried=retried)


def test_calls_are_spread_over_the_minute(slept):
    caller = Caller("it", Allowance(per_minute=30))
    assert [caller.call(int) for _ in range(4)] == [0] * 4
    assert slept == [2, 4, 6]


def test_the_budget_takes_whole_conversations_and_counts_retries(slept):
    caller = Caller("it", Allowance(budget=3))
    caller.allowance.reserve(2)
    with pytest.raises(StoppedError, match="budget of 3"):
        caller.allowance.reserve(2)
    with MockModel(in_turn(failure(500))) as model, pytest.raises(StoppedError):
        ask(caller, model)
    assert len(model.requests) == 2


@pytest.mark.parametrize(("worked", "calls"), [(False, 32), (True, 51)])
def test_an_endpoint_that_only_ever_times_out_stops_the_calls(worked, calls):
    def hang():
        raise TimeoutError

    caller = Caller("it")
    for function in [int] * worked + [hang] * 50:
        with suppress(TimeoutError, StoppedError):
            caller.call(function)
    assert caller.calls == calls


def test_a_wrong_key_stops_the_calls_but_a_success_in_between_does_not(slept):
    caller = Caller("it")
    with (
        MockModel(in_turn(*[failure(401)] * 7, "Hello", failure(401))) as model,
        pytest.raises(StoppedError, match="401"),
    ):
        for _ in range(50):
            with suppress(httpx.HTTPStatusError):
                ask(caller, model)
    assert len(model.requests) == 16


def test_a_wait_in_milliseconds_is_honoured(slept):
    with MockModel(in_turn(Response({}, 429, {"retry-after-ms": "6500"}), "Hello")) as model:
        ask(Caller("it"), model)
    assert slept == [6.5]


def test_a_rate_limit_that_names_no_time_is_waited_out(slept):
    with MockModel(lambda request: failure(429) if sum(slept) < 55 else "Hello") as model:
        assert ask(Caller("it"), model).status_code == 200


def test_a_rate_limit_that_never_ends_is_waited_for_only_once(slept):
    caller = Caller("it")
    with MockModel(in_turn(failure(429))) as model:
        for _ in range(2):
            model.requests.clear()
            with pytest.raises(httpx.HTTPStatusError):
                ask(caller, model)
    assert len(model.requests) == 3
    assert 60 <= sum(slept) < 130


class NotFoundError(Exception):
    status = 404


@pytest.mark.parametrize("error", [NotFoundError, TimeoutError, ConnectionError])
@pytest.mark.parametrize(("cases", "stops"), [("ab", False), ("abc", True)])
def test_failures_stop_the_calls_only_if_they_span_three_cases(error, cases, stops):
    def fail():
        raise error

    caller = Caller("it", retries=0)
    for case in cases * 20:
        with suppress(error, StoppedError):
            caller.call(fail, subject=case)
    assert (caller.calls < 20 * len(cases)) == stops


def test_a_404_says_nothing_about_an_endpoint_that_has_worked():
    def fail():
        raise NotFoundError

    caller = Caller("it")
    caller.call(int)
    for case in range(20):
        with pytest.raises(NotFoundError):
            caller.call(fail, subject=case)
    assert caller.call(int) == 0
