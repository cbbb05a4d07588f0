"""A service that reads a label cannot be told which version to use. Its traces show which one it did use.

An SDK keeps a prompt in a cache, and refreshes it only after a request has been given the old one. Each replica has a
cache of its own. So every trial is checked, and one that got another version is dropped and made again.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from redteam.app.protocol import Conversation
from redteam.app.targets.template import fixed_variables_in
from redteam.app.version import AppVersion, is_sent_in_part
from redteam.config.settings import Config, HttpTarget
from redteam.core.doubt import Doubt, OtherVersion
from redteam.core.problems import Reason, Value
from redteam.core.results import Run
from redteam.core.transcript import ModelCall
from redteam.messages.catalogue import Catalogue

PROBES = 4  # trials at a time, while the service is not known to have the version
PAUSE = 5.0  # seconds after a dropped trial
PATIENCE = 3  # times `wait`. By default, an SDK's cache lasts as long as `wait`.

log = logging.getLogger("redteam")


def reads_label(config: Config) -> bool:
    """Whether the target is a service that chooses its prompt itself, and whose traces show its choice."""
    target = config.target
    if not (isinstance(target, HttpTarget) and target.traces):
        return False
    return "prompt_version" not in fixed_variables_in([target.url, target.headers, target.body])


class Served:
    """Holds the trials of one side back while its service has another version than the pinned one."""

    def __init__(self, version: AppVersion, stop: Callable[[str], None]) -> None:
        """`stop` is told once the service has been waited for long enough."""
        self._version, self._stop, self._words = version, stop, Catalogue(version.config.language)
        self._is_awaited = version.pinned and reads_label(version.config)
        self._is_ready, self._probes = not self._is_awaited, 0
        self._since: float | None = None  # the first of the dropped trials that no good one has followed
        self._turns = threading.Condition()
        self._dropped = 0

    @property
    def notes(self) -> list[Reason]:
        return [Reason("served.dropped", count=self._dropped)] if self._dropped else []

    @contextmanager
    def turn(self) -> Iterator[None]:
        """For one trial."""
        with self._turns:
            self._turns.wait_for(lambda: self._is_ready or self._probes < PROBES)
            is_probe = not self._is_ready
            self._probes += is_probe
        try:
            yield
        finally:
            with self._turns:
                self._probes -= is_probe
                self._turns.notify_all()

    def pause(self) -> None:
        time.sleep(min(PAUSE, self._version.config.wait / 10))

    def objection(self, conversation: Conversation) -> str:
        """Which other version it was answered with, or ""."""
        calls = (call for each in (*conversation.abandoned, conversation.transcript) for call in each.model_calls)
        other = next(filter(None, map(self._other_version, calls)), None) if self._is_awaited else None
        return self._words.word(other) if other else ""

    def admit(self, conversation: Conversation) -> bool:
        """Whether it may be graded."""
        objection, patience = self.objection(conversation), PATIENCE * self._version.config.wait
        with self._turns:
            if not objection:
                if self._since is None or any(call.prompt for call in conversation.transcript.model_calls):
                    self._is_ready, self._since = True, None
                return True
            self._is_ready = False
            if not self._dropped:
                log.warning(self._words.say("served.waiting", why=objection, seconds=f"{patience:g}"))
            self._dropped += 1
            self._since = self._since or time.monotonic()
            if time.monotonic() - self._since >= patience:
                self._stop(self._words.say("served.never", why=objection, seconds=f"{patience:g}"))
        return False

    def _other_version(self, call: ModelCall) -> Reason | None:
        held = next((prompt for prompt in self._version.prompts if prompt.name == call.prompt), None)
        if held is None:
            return None
        about_it: dict[str, Value] = {
            "address": self._version.config.address,
            "prompt": held.name,
            "version": held.version,
        }
        if call.prompt_version != held.version:
            return Reason("served.other", **about_it, other=call.prompt_version)
        # A prompt keeps its number when one that it includes changes.
        is_outdated = held.includes and is_sent_in_part(held, call.system_prompt)
        return Reason("served.other_text", **about_it) if is_outdated else None


def unshown_versions(run: Run, version: AppVersion) -> list[Doubt]:
    """An SDK links no prompt when it falls back to a text in the code, as a replica does that cannot reach Langfuse.

    Some cases rightly never reach the prompt. But the trials of one case all begin alike.
    """
    if not (version.pinned and version.prompt and reads_label(version.config)):
        return []
    name, mixed = version.prompt.name, []
    for result in run.results:
        firsts = {trial.transcript.model_calls[0].prompt for trial in result.trials if trial.transcript.model_calls}
        if {name, ""} <= firsts:
            mixed.append(result.id)
    return [OtherVersion("served.unlinked", prompt=name, ids=tuple(mixed))] if mixed else []
