"""A prompt that the application keeps in its own files. The trace says which of their texts it is, and whether a
weakened text reached the model."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.app import footprint
from redteam.app.checkout import OUR_PACKAGE
from redteam.app.checkout.edited import edited_copy
from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.coverage import Requirement, Stretch, Weakening
from redteam.core.problems import Reason
from redteam.core.results import Trial
from redteam.core.transcript import Rewrite
from redteam.drafting.requirements import outline, plain
from redteam.drafting.wording import VARIABLE
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.grow.literals import Literal, literals, rewritten
from redteam.grow.weakening import changed, weakened_texts

LARGEST_FILE = 1 << 20  # bytes. A larger one is data.
DISTINCTIVE = 24  # bytes of letters. A shorter text may be in a prompt by chance, unless it is a whole sentence there.
SHORTEST = 7  # bytes of letters
CONTEXTS = (60, 15, 0)  # characters on each side of an edit, by which it is known in the trace


@dataclass(frozen=True, slots=True)
class _Text:
    file: Path
    literal: Literal


class PromptInCode:
    def __init__(self, project: Project, version: AppVersion, trials: Sequence[Trial]) -> None:
        """`trials` are those of the application as it is. The outline is empty if they show none of its texts."""
        config, repository = project.config, project.repository
        self._version, self._mask = version, _masking_every_case(project)
        self._top = repository.top if repository.commit else config.root.resolve()
        self._used = {path for path in footprint.files(config.shot, "read") if path.is_relative_to(self._top)}
        self._sources = dict(_sources(project, self._used, self._top))
        self._sent = _Sent(trials, self._mask)
        found = (_Text(file, each) for file, source in self._sources.items() for each in literals(file, source))
        self._texts = self._sent.among(list(found))
        self._places = [f"{text.file.relative_to(self._top)}:{text.literal.line}" for text in self._texts]
        self.name = ", ".join(dict.fromkeys(str(text.file.relative_to(self._top)) for text in self._texts))
        parts = zip(self._places, self._texts, strict=True)
        self.outline = outline([{"role": place, "content": text.literal.text} for place, text in parts], self._mask)
        self.limits: tuple[Reason, ...] = (Reason("coverage.only_sent"),)
        if share := round(self._sent.share_besides([each.text for each in self.outline.requirements]), 2):
            self.limits += (Reason("coverage.from_elsewhere", share=share),)

    def obstacle(self, requirement: Requirement) -> Reason | None:
        return None if self._sent.shows(requirement.text) else Reason("coverage.never_sent")

    def weakened(self, requirement: Requirement, weakening: Weakening, stack: ExitStack) -> AppVersion:
        """The application in a temporary copy of the tree."""
        texts: dict[Path, dict[int, str]] = defaultdict(dict)
        for index, text in weakened_texts([t.literal.text for t in self._texts], requirement, weakening).items():
            texts[self._texts[index].file][self._texts[index].literal.number] = text
        edits = {file: rewritten(file, self._sources[file], new) for file, new in texts.items()}
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="redteam-", ignore_cleanup_errors=True))
        config = self._version.config
        checkout = edited_copy(self._top, edits, self._used, Path(scratch).resolve(), config.shot)
        root = checkout.twin(config.root) or checkout.folder
        return replace(self._version, config=config.moved_to(root), checkout=checkout)

    def unconfirmed(self, requirement: Requirement, weakening: Weakening, trials: Sequence[Trial]) -> Reason | None:
        """Some model call of these trials must have got the weakened text, and none the old one."""
        sent, is_shown = _Sent(trials, self._mask), False
        for stretch in requirement.stretches:
            old, new = self._around(stretch, weakening)
            having_new = sent.having(new)
            # A rule that is withdrawn is quoted in the new text.
            if sent.having(old) - (having_new if _is_in(old, plain(new)) else set()):
                return Reason("coverage.old_text", place=self._places[stretch.message])
            is_shown |= bool(having_new)
        place = self._places[requirement.stretches[0].message]
        return None if is_shown else Reason("coverage.no_new_text", place=place)

    def _around(self, stretch: Stretch, weakening: Weakening) -> tuple[str, str]:
        """The place as it is and as it is weakened, with as much of the text beside it as the application sends."""
        text, start, end = self._texts[stretch.message].literal.text, stretch.start, stretch.end
        left, right = self._mask(VARIABLE.split(text[:start])[-1]), self._mask(VARIABLE.split(text[end:])[0])
        for size in CONTEXTS:
            before, after = left[max(0, len(left) - size) :], right[:size]
            if self._sent.shows(old := before + self._mask(text[start:end]) + after):
                break
        return old, changed(old, len(before), len(old) - len(after), weakening)


class _Sent:
    """The system prompts of some trials. Only letters and digits are compared, since code may lay a text out anew."""

    def __init__(self, trials: Sequence[Trial], mask: Rewrite) -> None:
        self._mask = mask
        prompts = set(map(mask, {call.system_prompt for trial in trials for call in trial.transcript.model_calls}))
        self._prompts = set(map(plain, prompts))
        self._sentences = {plain(part) for prompt in prompts for part in re.split(r"[\n.!?。！？]", prompt)}

    def having(self, text: str) -> set[str]:
        return {prompt for prompt in self._prompts if _is_in(text, prompt)}

    def shows(self, text: str) -> bool:
        return any(_is_in(text, prompt) for prompt in self._prompts)

    def share_besides(self, texts: Sequence[str]) -> float:
        """Of their letters, those that none of these texts accounts for."""
        sizes = {text: len(plain(VARIABLE.sub("", text))) for text in texts}
        known = sum(size * len(self.having(text)) for text, size in sizes.items())
        return max(0, 1 - known / total) if (total := sum(map(len, self._prompts))) else 0

    def among(self, texts: list[_Text]) -> list[_Text]:
        """Those that make up the prompts, in their order. Not an old draft or a phrase that a longer text has too."""
        seen = {text: rules for text in texts if (rules := self._rules_seen(text.literal.text))}
        chosen: dict[_Text, str] = {}
        for text in sorted(seen, key=lambda text: (-sum(map(len, seen[text])), len(plain(text.literal.text)))):
            letters = plain(self._mask(text.literal.text))
            is_new = any(all(plain(rule) not in other for other in chosen.values()) for rule in seen[text])
            if is_new or letters in chosen.values():
                chosen[text] = letters
        return [text for text in texts if text in chosen]

    def _rules_seen(self, text: str) -> list[str]:
        """None unless they are most of the text, which may have parts for other customers."""
        lines = (plain(line) for piece in VARIABLE.split(self._mask(text)) for line in re.split(r"[\n.。]", piece))
        if not any(len(line.encode()) >= SHORTEST and self.shows(line) for line in lines):
            return []
        rules = [requirement.text for requirement in outline(text, self._mask).requirements]
        seen = [rule for rule in rules if self.shows(rule)]
        letters = plain(VARIABLE.sub("", " ".join(seen)))
        is_phrase = " " in text.strip() or not text.isascii()
        is_distinctive = len(letters.encode()) >= DISTINCTIVE or (is_phrase and self._sentences >= {*map(plain, seen)})
        return seen if is_distinctive and 2 * sum(map(len, seen)) >= sum(map(len, rules)) else []


def _is_in(text: str, letters: str) -> bool:
    """With anything in place of its variables."""
    place = 0
    for piece in map(plain, VARIABLE.split(text)):
        if (place := letters.find(piece, place)) < 0:
            return False
        place += len(piece)
    return True


def _sources(project: Project, used: set[Path], top: Path) -> Iterator[tuple[Path, str]]:
    """The text of each file that the application has imported or read, and not written."""
    config = project.config
    left_out = {path.resolve() for path in (config.path, *config.case_files, *footprint.files(config.shot, "written"))}
    for path in sorted({path.resolve() for path in used} - left_out):
        is_theirs = path.is_relative_to(top) and not path.name.startswith(".env") and path.is_file()
        is_ours = path.is_relative_to(OUR_PACKAGE) and not config.root.resolve().is_relative_to(OUR_PACKAGE)
        if is_theirs and not is_ours and path.stat().st_size <= LARGEST_FILE:
            with suppress(UsageError):  # it is no text
                yield path, read_text(path)


def _masking_every_case(project: Project) -> Rewrite:
    """A trial's prompt is masked with its case's own secrets too, and must still match the file's."""
    masks = [project.redactor.of(case) for case in {c.secrets: c for c in project.suite.cases if c.secrets}.values()]

    def mask(text: str) -> str:
        for each in masks or [project.redactor]:
            text = each(text)
        return text

    return mask
