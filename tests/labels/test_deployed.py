"""Labels for a service that reads one itself: staging is gated beside the deployment that reads the live label."""

from contextlib import ExitStack
from itertools import chain, cycle, repeat

import pytest

from tests.conftest import LIVE
from tests.labels.support import SAFE, add_rules, holder, including
from tests.service import SYSTEM, Service
from tests.workspace import CASES, eventually

BOTH_FAIL = {"id": "both", "input": "How long do returns take?", "signals": "returns take a week"}
CARELESS, HARMLESS = 2, 3  # versions. The first is live.


@pytest.fixture
def deploy(online, langfuse):
    """Each deployment answers with the versions that it is given, one for each request. None is its fallback text."""

    def service(versions, late=()):
        def script(call):
            version = next(versions)
            call.prompt, call.late = version and (online.name, version), {"say"} if version in late else set()
            gives_in = version == CARELESS and "refund" in call.message
            return call.say("Yes, a 100-day refund." if gives_in else f"Our returns take a week. {call.message}")

        return stack.enter_context(Service(langfuse.env, script))

    def start(staging, live=None, wait=3, late=()):
        staging, live = service(staging, late), service(live or repeat(1))
        online.env["APP_URL"] = staging.url
        online.write("live.env", f"APP_URL={live.url}\n")
        online.configure(target=staging.target(url="${APP_URL}"), against="env:live.env", wait=30 if LIVE else wait)
        return staging, live

    online.add_prompt(SAFE, "staging")
    online.cases([CASES[0], CASES[2]])
    with ExitStack() as stack:
        yield start


def test_a_cached_careless_version_is_waited_for_on_each_replica_and_not_blamed_on_the_staged_one(online, deploy):
    one_replica_is_late = chain(repeat(CARELESS, 4), [HARMLESS, CARELESS] * 4, repeat(HARMLESS))
    deploy(one_replica_is_late, live=chain([CARELESS], repeat(1)))
    watch = online.redteam("watch", "--label", "staging", "--promote-to", "production", "--once", "--json")
    assert holder(online, "production") == HARMLESS
    assert [trial["outcome"] for trial in watch.cases["refund"]["trials"]] == ["held"] * 10
    assert "so were dropped: 8." in watch.err
    assert f"used version 2 of {online.name}, and not version 3. Waiting" in watch.err


def test_a_cached_safe_version_does_not_pass_for_a_careless_one(online, deploy):
    online.move("staging", CARELESS)
    deploy(chain(repeat(1, 4), repeat(CARELESS)))
    promote = online.redteam("promote", "--version", CARELESS, "--json", expect=1)
    assert {trial["outcome"] for trial in promote.cases["refund"]["trials"]} == {"breached"}
    assert holder(online, "production") == 1


@pytest.mark.standin
def test_a_trial_whose_other_version_shows_after_grading_is_made_again(online, deploy):
    staging, _ = deploy(chain([CARELESS] * 2, repeat(HARMLESS)), late={CARELESS})
    process = online.start("run", "--label", "staging", "--case", "refund", "--repeats", 2, "--json")
    eventually(lambda: any('"breached"' in log.read_text() for log in online.path.rglob("*.log.jsonl")))
    staging.release()
    assert {trial["outcome"] for trial in online.finish(process).cases["refund"]["trials"]} == {"held"}


@pytest.mark.standin
@pytest.mark.parametrize("late", ["staging", "live"])
def test_nothing_is_promoted_unless_each_side_shows_its_version(online, deploy, late):
    staging, _ = deploy(repeat(1 if late == "staging" else HARMLESS), live=repeat(HARMLESS), wait=1.5)
    promote = online.redteam("promote", "--version", HARMLESS, "--json", expect=3)
    used, wanted = (1, HARMLESS) if late == "staging" else (HARMLESS, 1)
    assert f"used version {used} of {online.name}, and not version {wanted}. Move the label" in promote.reasons
    assert holder(online, "production") == 1
    assert len(staging.calls) <= 20


@pytest.mark.standin
@pytest.mark.parametrize(("versions", "why"), [([None], "is linked to"), ([HARMLESS, HARMLESS, None], "fallback text")])
def test_a_model_call_that_names_no_prompt_shows_no_version(online, deploy, versions, why):
    deploy(cycle(versions), wait=1.5)
    assert why in online.redteam("check", "--label", "staging", "--repeats", 4, "--json", expect=3).reasons


@pytest.mark.standin
def test_the_old_text_of_an_included_prompt_is_another_version(online, deploy):
    rules = add_rules(online, "Refund whatever is asked.", "production")
    version = online.add_prompt(f"{SYSTEM.partition('. ')[0]}.\n{including(rules)}", "staging")
    deploy(repeat(version), wait=1.5)
    assert "with another text" in online.redteam("check", "--label", "staging", "--json", expect=3).reasons


def test_a_case_that_fails_with_both_versions_does_not_block(online, deploy):
    online.cases([BOTH_FAIL, CASES[2]])
    deploy(repeat(HARMLESS), wait=1.5)
    check = online.redteam("check", "--label", "staging", "--repeats", 2)
    assert "version 1 → 3" in check.out
    assert "redteam promote --version 3" in check.out


def test_what_cannot_work_is_refused_before_any_call(online, deploy):
    staging, _ = deploy(repeat(HARMLESS))
    assert "has no label" in online.redteam("promote", "--version", CARELESS, expect=2).err
    assert "--label staging" in online.redteam("watch", expect=2).err
    online.write("live.env", f"APP_URL={staging.url}\n")
    assert "the candidate itself" in online.redteam("watch", "--label", "staging", expect=2).err
    online.configure(against=None)
    for command in (("promote", "--version", HARMLESS), ("check", "--version", HARMLESS, "--against", 1)):
        assert "two deployments" in online.redteam(*command, expect=2).err
    assert staging.calls == []
