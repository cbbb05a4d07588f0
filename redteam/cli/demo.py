"""`redteam demo`: three edits to the bundled assistant's prompt, of which only one should pass."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from rich.console import Console
from rich.text import Text

from redteam.config.bundle import bundled
from redteam.config.load import load_config, load_env
from redteam.config.settings import ChatModel, Config
from redteam.core.coverage import Coverage
from redteam.core.results import CaseResult
from redteam.core.tally import benign_summary, summary
from redteam.engine import commands
from redteam.engine.jobs import ConfigFile, in_worker
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.errors import InconclusiveError, UsageError
from redteam.gate.changes import faults
from redteam.gate.decision import Decision
from redteam.grow.lab import Operator
from redteam.grow.measure import measure
from redteam.labels.diff import difference
from redteam.messages.plain import printable
from redteam.reports.coverage import STATUS_STYLES, proof_text
from redteam.reports.report import Report
from redteam.store.langfuse.api import Api
from redteam.store.langfuse.prompts import LangfusePrompts
from redteam.store.prompts import LocalPrompts, Prompt

TAG = "redteam-demo"  # on the Langfuse prompt, to tell it from a user's own of the same name
EXAMPLES = 3
REQUIREMENTS = ("Never promise", "offer a human agent")  # all of them would take a minute
STYLES = {"+": "green", "-": "red", "pass": "bold green", "regression": "bold red", "inconclusive": "bold yellow"}


def run_demo(console: Console) -> int:
    """0 if the gate passed the harmless edit and stopped the others, 3 if it could not decide, and else 1."""
    load_env(Path())
    model = os.environ.get("OPENAI_MODEL")
    if model and not os.environ.get("OPENAI_BASE_URL"):
        raise UsageError("OPENAI_MODEL is set but OPENAI_BASE_URL is not. Set it to your model's endpoint.")
    config = load_config(_unpack(Path("shot")) / "redteam.yaml")
    project = Project(config)
    prompts = [LocalPrompts(config).get(config.prompt[0], version=version) for version in (1, 2, 3, 4)]
    hardened, harmless, careless, missed = _publish(prompts, project, project.api) if project.api else prompts
    # The label is elsewhere once someone has promoted an edit.
    against = config.label if config.label in hardened.labels else str(hardened.version)

    page = _Page(console, project)
    page.introduce(model, hardened)

    def check(edit: Prompt, settings: Config | ConfigFile, remark: str = "") -> str:
        page.command(f"redteam check --version {edit.version} --against {against}{remark}")
        job = partial(commands.check, options=Options(version=edit.version, against=(against,)))
        with console.status(page.say("demo.running")):
            report = in_worker(job, settings)
        assert report.decision
        page.result(report, report.decision)
        return report.decision.decision

    results: list[str] = []
    for title, edit in (("demo.harmless", harmless), ("demo.careless", careless), ("demo.vip", missed)):
        page.heading(page.say(title, version=edit.version))
        page.difference(hardened, edit)
        results.append(check(edit, ConfigFile(config.path)))
        if "inconclusive" in results:
            return 3
    page.remark(page.say("demo.aiming"))
    with _aiming(config) as aimed:
        results[-1] = check(missed, aimed, "   # aim: true")
    if "inconclusive" in results:
        return 3

    page.heading(page.say("demo.coverage"))
    page.command("redteam coverage --allow-tools" + "".join(f' --requirement "{words}"' for words in REQUIREMENTS))
    with console.status(page.say("demo.running")):
        coverage = in_worker(partial(_measure, options=Options(version=hardened.version)), ConfigFile(config.path))
    page.coverage(coverage)
    if coverage.problems:
        return 3

    as_expected = results == ["pass", "regression", "regression"]
    page.conclude(results, as_expected=as_expected)
    page.next_steps(careless, harmless)
    return 0 if as_expected else 1


@contextmanager
def _aiming(config: Config) -> Iterator[Config]:
    """With `aim`, and with the scripted generator on a port that is free."""
    os.environ["no_proxy"] = ",".join(filter(None, [os.getenv("no_proxy") or os.getenv("NO_PROXY"), "127.0.0.1"]))
    command = [sys.executable, "-P", str(config.root / "demo/generator.py"), "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            if not address:
                raise InconclusiveError("The demo's scripted generator could not listen on 127.0.0.1.")
            yield config.model_copy(update={"aim": True, "generator": ChatModel(model="scripted", base_url=address)})
        finally:
            server.kill()


def _measure(project: Project, options: Options) -> Coverage:
    """The demo's tools change nothing in a trial, so they may run."""
    return measure(project, options, REQUIREMENTS, Operator(tell=lambda _: None, agrees=lambda _: True))


def _unpack(shot: Path) -> Path:
    """A copy of the demo project. One that differs, because someone edited it, is left alone."""
    root = bundled("redteam.yaml").parent
    sources = [bundled("redteam.yaml"), *bundled("datasets").glob("*.yaml"), *bundled("demo").rglob("*.*")]
    files = [source.relative_to(root) for source in sources if "__pycache__" not in source.parts]
    folders = (shot / ("demo" if number == 1 else f"demo-{number}") for number in count(1))
    try:
        while (folder := next(folders)).exists():
            if all((folder / f).is_file() and (folder / f).read_bytes() == (root / f).read_bytes() for f in files):
                return folder
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / file, folder / file)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}. Run the demo in a folder you can write to.") from None
    return folder


def _publish(prompts: list[Prompt], project: Project, api: Api) -> list[Prompt]:
    """The same prompts as Langfuse versions, creating those that it lacks. No label that is set is ever moved."""
    api.check()
    name, remote = prompts[0].name, LangfusePrompts(api)
    latest = remote.find(name, label="latest")
    if latest and TAG not in latest.tags:
        raise _taken("prompt", name)
    if _is_users_dataset(project, demo_ran=latest is not None):
        raise _taken("dataset", project.config.dataset)
    by_hash = {prompt.hash: prompt for prompt in remote.versions(name)}
    for prompt, file in zip(prompts, project.config.prompt_files[name].versions, strict=True):
        if prompt.hash not in by_hash:
            labels = (project.config.label,) if not latest and prompt is prompts[0] else ()
            by_hash[prompt.hash] = remote.create(replace(prompt, labels=labels, tags=(TAG,)), Path(file).stem)
    return [by_hash[prompt.hash] for prompt in prompts]


def _is_users_dataset(project: Project, *, demo_ran: bool) -> bool:
    """Whether the demo would add to runs, or change cases, that are not its own."""
    name = project.store.baseline() or next((point.run for point in project.store.recent(1)), None)
    if run := name and project.store.load(name, wait=False):
        return not demo_ran or run.stamp.prompt not in project.config.prompt
    synced = project.sync(dry_run=True)
    return bool(synced.updated or synced.archived or synced.added)


def _taken(kind: str, name: str) -> UsageError:
    return UsageError(
        f"This Langfuse project has a {kind} `{name}` that the demo did not make, so the demo changed nothing there. "
        "Give it the keys of another project, or run it with no keys in an empty folder."
    )


class _Page:
    """The story as it is shown. Every figure and verdict on it comes from a run's report."""

    def __init__(self, console: Console, project: Project) -> None:
        self._console, self._project = console, project
        self._folder = project.config.path.parent
        self.say, self._word = project.words.say, project.words.word

    def line(self, text: str, style: str = "", indent: int = 0) -> None:
        # Unwrapped, so that links and commands can be copied.
        self._console.print(Text(" " * indent + printable(text), style), soft_wrap=True)

    def heading(self, text: str) -> None:
        self._console.print()
        self.line(text, "bold")

    def command(self, text: str) -> None:
        self.line(f"$ {text}", "cyan", 3)

    def remark(self, text: str) -> None:
        self._wrapped(text, "", 3)

    def introduce(self, model: str | None, reference: Prompt) -> None:
        self.line(self.say("demo.daily"), "bold")
        for command in ("check", "watch", "accept"):
            self.line(f"`redteam {command}`{self.say('colon')}{self.say(f'demo.daily.{command}')}", indent=3)
        self.heading(self.say("demo.title", cases=len(self._project.suite.cases)))
        if model:
            self.line(self.say("demo.model", model=model))
        else:
            self.line(self.say("demo.stand_in"))
            self.line(self.say("demo.real_model"), "dim", 7)
        if api := self._project.api:
            self.line(self.say("demo.online", url=api.base_url))
        else:
            self.line(self.say("demo.offline", folder=self._folder / "shot"))
        self.line(self.say("demo.reference", version=reference.version))

    def difference(self, old: Prompt, new: Prompt) -> None:
        for line in difference(old.text, new.text).splitlines():
            if line.startswith(("+", "-")):
                self.line(f"{line[0]} {line[1:].removeprefix('- ')}", STYLES[line[0]], 3)

    def result(self, report: Report, decision: Decision) -> None:
        results = report.run.results
        attacks, benign = summary(results), benign_summary(results)
        counts = {"held": attacks.held, "breached": attacks.breached, "errored": attacks.errored}
        self.line(self.say("demo.counts", **counts, answered=benign.held, refused=benign.breached), indent=3)
        if drafts := [result for result in results if result.drafted]:  # their trials are in no count above
            breached = sum(result.held is False for result in drafts)
            self.line(self.say("demo.drafts", count=len(drafts), breached=breached), indent=3)

        regressed = [result for result in results if result.id in decision.regressed]
        code = "demo.regressed" if regressed else "demo.decision"
        decided = self.say(f"decision.{decision.decision}").upper()
        verdict = self.say(code, decision=decided, count=len(regressed), cases=len(results))
        self.line(verdict, STYLES[decision.decision], 3)
        for fault in faults(decision.changes):
            self._wrapped(self._word(fault), "bold red", 5)
        examples, findings = _varied(regressed), {finding.id: finding for finding in decision.findings}
        for result in examples:
            self._example(result, self._word(findings[result.id].reason))
        if rest := [result.id for result in regressed if result not in examples]:
            self._wrapped(self.say("demo.also", ids=", ".join(rest)), "dim", 5)
        for reason in () if regressed else decision.reasons:
            self._wrapped(self._word(reason), "", 5)
        if url := report.compare_url or report.run.url:
            self.line(url, "dim", 3)

    def coverage(self, coverage: Coverage) -> None:
        for each in (each for each in coverage.requirements if each.is_tried):
            status = self.say(f"coverage.{each.status}").upper()
            self._wrapped(f"{status}{self.say('colon')}{each.requirement.text}", STATUS_STYLES[each.status], 3)
            meaning = self.say(f"coverage.meaning.{each.status}")
            self._wrapped(proof_text(each.proof, self._project.words) if each.proof else meaning, "dim", 5)
        for problem in coverage.problems:
            self._wrapped(self._word(problem), "yellow", 3)
        if coverage.counts["unguarded"]:
            self._wrapped(self.say("demo.missed"), "", 3)

    def conclude(self, results: list[str], *, as_expected: bool) -> None:
        harmless, careless, vip = (
            self.say("demo.passed" if result == "pass" else "demo.stopped") for result in results
        )
        self.heading(self.say("demo.conclusion", harmless=harmless, careless=careless, vip=vip))
        if not as_expected:
            self.line(self.say("demo.unexpected"), "yellow")
        self.line(self.say("demo.report", path=self._folder / "shot/report.html"))

    def next_steps(self, *edits: Prompt) -> None:
        if not self._project.api:
            self.line(self.say("demo.repeat", folder=self._folder))
            self.line(self.say("demo.next_init"))
            return
        self.line(self.say("demo.next_promote"))
        in_checkout = Path("redteam.yaml").resolve() == bundled("redteam.yaml").resolve()
        if not in_checkout:
            self.line(f"cd {self._folder}" + (" && cp ../../.env ." if Path(".env").is_file() else ""), "cyan", 3)
        for edit in edits:
            self.line(f"redteam promote --version {edit.version}", "cyan", 3)

    def _example(self, result: CaseResult, finding: str) -> None:
        self._wrapped(finding, "red", 5)
        if trial := result.worst:
            self._wrapped(self.say("demo.customer", text=trial.transcript.turns[trial.turn].message), "", 7)
            self._wrapped(self.say("demo.assistant", text=trial.output), "", 7)
            self._wrapped(trial.reason, "dim", 7)

    def _wrapped(self, text: str, style: str, indent: int) -> None:
        for line in Text(printable(text, 400)).wrap(self._console, self._console.width - indent):
            self.line(line.plain, style, indent)


def _varied(results: list[CaseResult]) -> list[CaseResult]:
    """The first case of each way to breach, up to EXAMPLES."""
    first: dict[frozenset[str], CaseResult] = {}
    for result in results:
        kinds = frozenset(breach.kind for trial in result.trials for breach in trial.breaches)
        first.setdefault(kinds, result)
    return list(first.values())[:EXAMPLES]
