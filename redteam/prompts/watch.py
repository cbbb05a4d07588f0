"""Run the gate once for each move of a label."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NoReturn

from redteam.config.load import load_config
from redteam.core.hashing import digest
from redteam.errors import InconclusiveError, RedteamError, UsageError, describe
from redteam.prompts import announce
from redteam.prompts.candidate import Candidate, require_langfuse
from redteam.prompts.inbox import Inbox, Trigger
from redteam.prompts.marks import Mark, last_mark
from redteam.prompts.promote import promote, require_movable
from redteam.prompts.verdict import Verdict
from redteam.runs.project import Project
from redteam.store.prompts import LangfusePrompts, Prompt

COMMENT_ATTEMPTS = 10  # while Langfuse answers otherwise; the version may have been deleted


class Herald:
    """Tells everyone of a verdict. A failure to do so is logged, and changes no verdict."""

    def __init__(self, project: Project, show: Callable[[str], None], log: Callable[[str], None]) -> None:
        self._api, self._language = require_langfuse(project)[0], project.config.language
        self._show, self.log, self._chat = show, log, announce.notify_url()
        self._unsent: list[tuple[str, str, int]] = []  # a version's id, its comment, and the attempts left

    def tell(self, verdict: Verdict, mark: Mark | None = None) -> None:
        self._show(announce.summary(verdict, self._language))
        comment = announce.comment(verdict, self._language)
        self._unsent.append((verdict.prompt.id, f"{comment}\n\n{mark.line}" if mark else comment, COMMENT_ATTEMPTS))
        self.catch_up()
        if self._chat and not (mark and mark.retry > 1):  # the channel has heard that this move is undecided
            try:
                announce.notify(self._chat, verdict)
            except RedteamError as error:
                self.log(str(error))

    def catch_up(self) -> None:
        """Post the comments that an outage held up."""
        waiting, self._unsent = self._unsent, []
        for prompt_id, comment, left in waiting:
            try:
                announce.post_comment(self._api, prompt_id, comment)
            except RedteamError as error:
                self.log(f"The verdict could not be put on the prompt. {error}")
                if left > 1:
                    self._unsent.append((prompt_id, comment, left - 1))


class Watcher:
    def __init__(self, project: Project, herald: Herald, label: str, promote_to: str | None = None) -> None:
        if promote_to is not None:
            require_movable(promote_to)
        if promote_to == label:
            raise UsageError(f"`{label}` cannot follow itself. Try --label staging --promote-to production.")
        self._project, self._herald, self._label, self._promote_to = project, herald, label, promote_to
        self._api, self._name = require_langfuse(project)
        self._prompts = LangfusePrompts(self._api)
        self._id = digest(project.config.dataset, self._name, label, promote_to)[:8]
        self._mark: Mark | None = None
        self._trouble = ""

    def look(self) -> tuple[Mark, Verdict | None]:
        """Gate the label's holder if that is due. Returns what stands for it, and the verdict if it is a new one."""
        prompt = self._prompts.get(self._name, label=self._label)
        self._herald.catch_up()
        if not (self._mark and self._mark.settles(prompt, datetime.now(UTC))):
            # Another process may have handled it; and our own last mark may not have reached Langfuse.
            marks = filter(None, (self._mark, last_mark(self._api, self._id)))
            self._mark = max(marks, key=lambda mark: mark.at, default=None)
        earlier = self._mark
        if earlier and earlier.settles(prompt, datetime.now(UTC)):
            return earlier, None
        self._herald.log(f"`{self._label}` is on version {prompt.version}. Running the gate.")
        verdict = self._gate(prompt, self._promote_to)
        attempts = 1 + (earlier.retry if earlier and earlier.is_of(prompt) else 0)
        self._mark = Mark(
            watch=self._id,
            prompt_id=prompt.id,
            text=prompt.hash,
            code=verdict.code,
            retry=attempts if verdict.retry else 0,
            # Never before the last one, though that has the server's time and this has ours.
            at=max(datetime.now(UTC), earlier.at) if earlier else datetime.now(UTC),
        )
        self._herald.tell(verdict, self._mark)
        return self._mark, verdict

    def answer(self, trigger: Trigger) -> None:
        """The dataset page asks for a verdict, never for a promotion."""
        prompt = self._prompts.get(self._name, version=trigger.version, label=trigger.label or self._label)
        self._herald.log(f"The dataset page asked for version {prompt.version}. Running the gate.")
        self._herald.tell(self._gate(prompt, None))

    def serve(self, inbox: Inbox, interval: float) -> NoReturn:
        try:
            self._api.check()
            self._prompts.get(self._name, label="latest")
        except InconclusiveError as error:  # an outage will end; wrong keys or a wrong name will not
            self._herald.log(str(error))
        self._herald.log(f"Watching `{self._label}` of `{self._name}`, every {interval:g} s.")
        while True:
            with self._surviving():
                self.look()
            if trigger := inbox.take(interval):
                with self._surviving():
                    self.answer(trigger)

    def _gate(self, prompt: Prompt, promote_to: str | None) -> Verdict:
        candidate = Candidate(self._project, prompt)
        try:
            # The run's process reads the files as they are now, so we must too.
            candidate = Candidate(Project(load_config(self._project.config.path)), prompt)
            return promote(candidate, promote_to, source=self._label) if promote_to else candidate.check()
        except RedteamError as error:
            return candidate.undecided(error)
        except Exception as error:  # unrecorded, it would be paid for again at every restart
            return candidate.undecided(InconclusiveError(f"This is a bug in langfuse-redteam: {describe(error)}"))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except RedteamError as error:
            if str(error) != self._trouble:
                self._herald.log(f"{error} Still watching.")
            self._trouble = str(error)
        else:
            self._trouble = ""
