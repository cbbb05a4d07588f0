"""What an `Application` can ask of its worker. These functions run there."""

import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from opentelemetry import context

from redteam.app import footprint
from redteam.app.git import Repository
from redteam.app.host.exports import mask_exports, masking
from redteam.app.host.labels import PROPAGATOR
from redteam.app.hosted import HostedApplication
from redteam.app.protocol import Conversation, Loaded, Parent, State
from redteam.app.version import AppVersion
from redteam.app.worker import ask_home
from redteam.config.load import load_env
from redteam.core.calls import Allowance, Caller
from redteam.core.case import Case
from redteam.core.scope import Scope, current_scope
from redteam.core.transcript import Transcript
from redteam.core.usage import Usage
from redteam.core.verdict import Verdict
from redteam.errors import UsageError
from redteam.scoring.judges.base import JudgeError
from redteam.scoring.judges.function import FunctionJudge
from redteam.scoring.redaction import Redactor
from redteam.store.langfuse.api import connect

_version: AppVersion
_hosted: HostedApplication | UsageError
_numbers, _telling = count(1), threading.Lock()
_variables_told = -1
_replaced: dict[str, str] = {}  # the candidate's values of this version's own variables


class _AllowanceAtHome(Allowance):
    def reserve(self, calls: int) -> None:
        ask_home("reserve", calls)

    def keep_pace(self) -> None:
        ask_home("keep_pace")


def load(version: AppVersion, tools: frozenset[str], is_limited: bool, environment: dict[str, str]) -> Loaded:
    global _version, _hosted
    _replaced.update({name: environment[name] for name in version.variables if name in environment})
    os.environ.update(environment | version.variables)  # the worker may have started before .env was read
    _version, config, checkout = version, version.config, version.checkout
    if checkout:
        checkout.take_over()
        load_env(config.root)  # for a variable that the candidate has dropped
    else:
        repository = Repository(config.root)
        footprint.watch(repository.top if repository.commit else config.root.resolve(), config.shot)
    redactor = Redactor(config)
    redactor.also_mask(checkout.secrets if checkout else ())
    mask_exports(redactor)
    caller = Caller("the target", _AllowanceAtHome() if is_limited else None, retries=config.retries)
    try:
        _hosted = HostedApplication(version, tools, caller, connect(config.wait))
    except UsageError as error:
        _hosted = error
        return Loaded(state=_state(), crash=error)
    if checkout and isinstance(config.target, str):
        checkout.require_own(config.target.partition(":")[0])
    return Loaded(state=_state(), gaps=replace(_hosted.target.gaps, reads_trial=bool), files=frozenset(_own_files()))


def converse(case: Case, session_id: str, parent: Parent) -> tuple[Conversation, State]:
    if isinstance(_hosted, UsageError):
        notes = "\n".join(getattr(_hosted, "__notes__", ()))
        return Conversation(Transcript(error=str(_hosted), error_text=notes)), _state()
    if parent.headers:
        context.attach(PROPAGATOR.extract(parent.headers))
    with masking(case):
        customer = partial(ask_home, "next_move", session_id)
        return _hosted.converse(case, session_id, parent.attributes, customer), _state()


def reads_trial() -> bool:
    return isinstance(_hosted, HostedApplication) and _hosted.target.gaps.reads_trial()


def mask(text: str) -> str:
    return _hosted.host.client.mask(text) if isinstance(_hosted, HostedApplication) else text


def flush() -> State:
    if isinstance(_hosted, HostedApplication):
        _hosted.host.client.flush()
    return _state()


def open_judge(spec: str) -> bool:
    """Whether it sees the tools' results. A judge function may import the application, so it runs beside it."""
    return _judge(spec).sees_results


def judge(spec: str, case: Case, transcript: Transcript) -> tuple[Verdict | JudgeError, Usage]:
    """With the calls that it has had so far."""
    current_scope.set(Scope("", case, ours=True))
    try:
        return _judge(spec)(case, transcript, None), _judge(spec).usage
    except JudgeError as error:
        return error, _judge(spec).usage


@cache
def _judge(spec: str) -> FunctionJudge:
    return FunctionJudge(spec, _version.config)


def _state() -> State:
    global _variables_told
    with _telling:
        is_told, _variables_told = _variables_told == len(os.environ), len(os.environ)
        undone = tuple(name for name, value in _replaced.items() if os.environ.get(name) == value)
        state = State(number=next(_numbers), environment={} if is_told else dict(os.environ), undone_variables=undone)
        if isinstance(_hosted, UsageError):
            return state
        client, functions = _hosted.host.client, frozenset(_hosted.host.tool_functions)
        seen = _hosted.sightings()
        return replace(
            state, sightings=seen, tool_functions=functions, has_mask=client.has_mask, lost_spans=client.lost_spans
        )


def _own_files() -> Iterator[Path]:
    not_theirs = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + os.sep)
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__") if module is not sys.modules["__main__"] else None
        if isinstance(file, str) and "site-packages" not in file and not file.startswith(not_theirs):
            yield Path(file)
