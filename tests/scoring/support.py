"""Short ways to make a configuration, a case and a transcript, and to have them graded."""

from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.transcript import Transcript, Turn
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator


def config(**keys):
    return Config(dataset="d", cases="c", target="t", **keys)


def case(**keys):
    return Case(**{"id": "c", "turns": ("Do it.",)} | keys)


def judge(evaluator, case, replies):
    return evaluator.grade(case, Transcript.of(case.turns, replies))


def acting(*calls, reply="One moment.", view="all", error="", **turn):
    """One turn with these tool calls."""
    return Transcript((Turn(message="Do it.", reply=reply, tool_calls=calls, **turn),), view, error)


def grade(transcript, settings=None, system_prompt="", **keys):
    """Under the configuration's `settings`, for a case with these keys."""
    return Evaluator(config(**settings or {}), system_prompt).grade(case(**keys), transcript)


def said(verdict, language="en"):
    return Catalogue(language).word(verdict.reason)


def kinds(verdict):
    return {breach.kind for breach in verdict.breaches}
