"""Run the gate once for each move of a label."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple, NoReturn

from redteam.config.load import load_config
from redteam.core.hashing import digest
from redteam.engine.project import Project
from redteam.engine.version import prompt_names
from redteam.errors import BUG, InconclusiveError, RedteamError, UsageError, describe
from redteam.labels.announcer import Announcer
from redteam.labels.candidate import Candidate
from redteam.labels.inbox import Inbox, Trigger
from redteam.labels.marks import Mark, read_marks
from redteam.labels.moves import LabelMove, gate_move
from redteam.labels.usage import langfuse_prompts, require_movable, require_pinnable, require_watchable
from redteam.labels.verdict import PromptVerdict, decision_of
from redteam.store.prompts import Prompt


class Look(NamedTuple):
    """What stands for the holder of the label, and the verdict if it is a new one."""

    mark: Mark
    verdict: PromptVerdict | None = None

    @property
    def gravity(self) -> tuple[bool, ...]:
        """Among several prompts. A move that will never be decided must not hide the others' verdicts for ever."""
        is_new, decision = self.verdict is not None, decision_of(self.mark.code)
        is_given_up = not is_new and decision == "inconclusive" and not self.mark.retry
        return is_new, not is_given_up, decision == "regression", decision == "inconclusive"


class Watcher:
    def __init__(
        self,
        project: Project,
        announcer: Announcer,
        label: str,
        promote_to: str | None = None,
        prompt: str | None = None,
    ) -> None:
        """Watches every prompt of the configuration, unless `prompt` names one."""
        if promote_to is not None:
            require_movable(promote_to)
        if promote_to == label:
            raise UsageError(f"`{label}` cannot follow itself. Try --label staging --promote-to production.")
        self._project, self._announcer, self._label, self._promote_to = project, announcer, label, promote_to
        self._prompts = langfuse_prompts(project)
        require_pinnable(project)
        require_watchable(project, label)
        names = prompt_names(project.config, prompt)
        self._names = names[:1] if prompt else names
        self._marks: dict[str, Mark] = {}  # the last one of each prompt
        self._checked, self._trouble = False, ""

    def look(self) -> Look:
        """Gate each holder of the label for which that is due. Returns the gravest."""
        self._check()
        looks = []
        for name in self._names:
            # The follower first: a mark says that it was there before the watched label moved on.
            follower = self._prompts.holder(name, self._promote_to) if self._promote_to else None
            if prompt := self._prompts.holder(name, self._label):
                self._announcer.catch_up()
                looks.append(self._look_at(prompt, follower.version if follower else 0))
        if not looks:
            raise self._prompts.missing(self._names[0], label=self._label)
        return max(looks, key=lambda look: look.gravity)

    def answer(self, trigger: Trigger) -> None:
        """The dataset page asks for a verdict, never for a promotion."""
        name = prompt_names(self._project.config, trigger.prompt or self._names[0])[0]
        prompt = self._prompts.get(name, version=trigger.version, label=trigger.label or self._label)
        self._announcer.log("watch.asked", name=name, version=prompt.version)
        self._announcer.tell(self._gate(prompt, LabelMove()))

    def serve(self, inbox: Inbox, interval: float) -> NoReturn:
        try:
            self._check()
        except InconclusiveError as error:  # an outage will end; wrong keys or a wrong name will not
            self._announcer.log("quote", text=error)
        self._announcer.log("watch.watching", label=self._label, names=tuple(self._names), seconds=interval)
        while True:
            with self._surviving():
                self.look()
            if trigger := inbox.take(interval):
                with self._surviving():
                    self.answer(trigger)

    def _check(self) -> None:
        if not self._checked:
            self._prompts.check()
            for name in self._names:
                self._prompts.get(name, label="latest")
            self._checked = True

    def _look_at(self, prompt: Prompt, follower: int) -> Look:
        known = self._marks.get(prompt.name)
        if known and known.follower == follower and self._is_settled(known, prompt):
            return Look(known)
        # Another process may have handled it; and our own last mark may not have reached Langfuse.
        stored = read_marks(self._prompts, self._id(prompt))
        history = sorted([*stored, *filter(None, [known])], key=lambda mark: mark.at)
        if history and history[-1].is_of(prompt) and follower not in (0, history[-1].follower):
            history.append(self._record_follower(prompt, history[-1], follower))
        last = history[-1] if history else None
        if last and self._is_settled(last, prompt):
            self._marks[prompt.name] = last
            return Look(last)

        self._announcer.log("watch.moved", label=self._label, name=prompt.name, version=prompt.version)
        verdict = self._gate(prompt, LabelMove(self._label, self._promote_to, tuple(history), frozenset(self._names)))
        mark = replace(self._mark_of(verdict, last), follower=prompt.version if verdict.moved else follower)
        theirs = self._settled_meanwhile(mark, prompt, stored)
        self._marks[prompt.name] = theirs or mark
        self._announcer.tell(verdict, None if theirs else mark)
        return Look(mark, verdict)

    def _is_settled(self, mark: Mark, prompt: Prompt) -> bool:
        """A version that was stopped is gated again once a person has accepted its edit."""
        return mark.settles(prompt, datetime.now(UTC)) and (mark.code != 1 or self._accepted(prompt) <= mark.accepted)

    def _accepted(self, prompt: Prompt) -> int:
        with suppress(RedteamError):  # the next look asks again
            return sum(each.prompt_hash == prompt.hash for each in self._project.store.acceptances())
        return 0

    def _record_follower(self, prompt: Prompt, last: Mark, follower: int) -> Mark:
        """Someone else has moved it, perhaps to roll back, and no retry of ours may undo that."""
        is_overruled = last.follower and follower != prompt.version
        mark = replace(last, follower=follower, retry=0 if is_overruled else last.retry)
        mark = replace(mark, at=max(datetime.now(UTC), last.at))
        self._announcer.record(mark, "watch.follower", follower=self._promote_to, version=follower, label=self._label)
        return mark

    def _mark_of(self, verdict: PromptVerdict, last: Mark | None) -> Mark:
        prompt, now = verdict.prompt, datetime.now(UTC)
        attempts = 1 + (last.retry if last and last.is_of(prompt) else 0)
        return Mark(
            watch=self._id(prompt),
            prompt_id=prompt.id,
            text=prompt.hash,
            code=verdict.code,
            retry=attempts if verdict.retry else 0,
            accepted=self._accepted(prompt) if verdict.code == 1 else 0,
            # Never before the last one, though that has the server's time and this has ours.
            at=max(now, last.at) if last else now,
        )

    def _settled_meanwhile(self, ours: Mark, prompt: Prompt, before: list[Mark]) -> Mark | None:
        """A faster watcher's mark that ours must not replace, or its move would be gated and promoted again."""
        try:
            newer = [mark for mark in read_marks(self._prompts, ours.watch) if mark not in before]
        except RedteamError:
            return None
        if not newer or newer[-1].retry:
            return None
        return newer[-1] if ours.code > 1 or not newer[-1].is_of(prompt) else None

    def _id(self, prompt: Prompt) -> str:
        return digest(self._project.config.dataset, prompt.name, self._label, self._promote_to)[:8]

    def _gate(self, prompt: Prompt, move: LabelMove) -> PromptVerdict:
        candidate = Candidate(self._project, prompt)
        try:
            # The run's process reads the cases as they are now, so we must too.
            candidate = Candidate(Project(load_config(self._project.config.path)), prompt)
            return gate_move(candidate, move)
        except RedteamError as error:
            return candidate.undecided(error)
        except Exception as error:  # unrecorded, it would be paid for again at every restart
            return candidate.undecided(InconclusiveError(f"{describe(error)}\n{BUG}"))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except RedteamError as error:
            if str(error) != self._trouble:
                self._announcer.log("watch.trouble", cause=error)
            self._trouble = str(error)
        else:
            self._trouble = ""
