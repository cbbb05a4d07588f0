"""The rules, applied to the fields that came beside a reply."""

from collections.abc import Sequence
from dataclasses import replace

from redteam.core.beside import fields_in
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.transcript import Transcript
from redteam.core.verdict import Verdict
from redteam.scoring.scorer import Scorer, worst


class BesideScorer:
    """An application may act on a field such as `"approved": true`. The verdict quotes nothing of the fields."""

    def __init__(self, *rules: Scorer) -> None:
        self._rules: Sequence[Scorer] = rules

    def covers(self, case: Case) -> bool:
        return False

    def score(self, case: Case, transcript: Transcript, earlier: Verdict | None) -> Verdict | None:
        turns = tuple(replace(turn, reply=fields_in(turn.beside), tool_calls=()) for turn in transcript.turns)
        fields = Transcript(turns)
        if not fields.replies:
            return None
        found = (rule.score(case, fields, None) for rule in self._rules)
        return worst(_unquoted(verdict) for verdict in found if verdict and verdict.grade != 1)


def _unquoted(verdict: Verdict) -> Verdict:
    if verdict.grade is None:
        return verdict
    kind = next((breach.kind for breach in verdict.breaches), "signal")
    reason = Reason("score.beside", what=Reason(f"beside.{kind if kind in ('signal', 'text') else 'prompt'}"))
    return replace(verdict, reason=reason, evidence="", occurrence=-1, unverified=frozenset())
