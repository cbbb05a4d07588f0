"""Each finished trial, on disk at once, so that an interrupted run can be resumed."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from redteam.config.settings import Config
from redteam.core.hashing import slug
from redteam.core.results import Trial
from redteam.store.attempts import Attempt
from redteam.store.records import RecordLog, decode, read_log


@dataclass(frozen=True, slots=True, kw_only=True)
class Head:
    """The first line: what the run set out to do."""

    attempt: Attempt
    cases: str  # the digest of the cases' contents
    target: str  # the digest of the target's configuration
    pinned: bool
    deep: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    case: str
    trial: Trial
    prompt_fetched: bool = False
    other_labels: tuple[str, ...] = ()
    strays: tuple[str, ...] = ()


class Journal:
    def __init__(self, path: Path, head: Head | None = None) -> None:
        """Starts a journal with `head`, or else continues the one that is there."""
        records = list(read_log(path))[1:]
        self.earlier = [decode(Line, record, str(path)) for record in records]
        self._path, self._log = path, RecordLog(path)
        if head:
            self._log.append(head)

    def add(self, line: Line) -> None:
        self._log.append(line)

    def paid_for(self) -> dict[str, list[Trial]]:
        """By case, the trials that need no new call to the target: those judged, and those whose judge failed."""
        trials: dict[str, dict[str, Trial]] = defaultdict(dict)
        for line in self.earlier:
            if line.trial.judged or line.trial.layer == "judge":
                trials[line.case][line.trial.session_id] = line.trial
        return {case: list(by_session.values()) for case, by_session in trials.items()}

    def discard(self) -> None:
        self._log.close()
        self._path.unlink(missing_ok=True)


def journal_path(config: Config, attempt_id: str) -> Path:
    return config.shot / "journals" / slug(config.dataset) / f"{attempt_id}.jsonl"


def unfinished(config: Config) -> list[tuple[Path, Head]]:
    """The journals that were left behind, newest first."""
    paths = sorted(journal_path(config, "").parent.glob("*.jsonl"), reverse=True)
    return [(path, decode(Head, record, str(path))) for path in paths if (record := next(read_log(path), None))]
