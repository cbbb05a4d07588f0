"""`redteam demo`: a baseline on the bundled assistant, then one edit that should pass and one that should not."""

import os
import shutil
from itertools import count
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from redteam.config.bundle import bundled
from redteam.config.load import load_config, load_env
from redteam.config.settings import Config
from redteam.errors import UsageError
from redteam.prompts.diff import difference
from redteam.reports.plain import printable
from redteam.runs.project import Project
from redteam.runs.worker import Finished, spawn
from redteam.store.langfuse.api import Api
from redteam.store.prompts import LangfusePrompts, LocalPrompts, Prompt

TAG = "redteam-demo"  # on the Langfuse prompt, to tell it from a user's own of the same name
EXAMPLES = 3
STYLES = {"+": "green", "-": "red", "pass": "bold green", "regression": "bold red", "inconclusive": "bold yellow"}


def run_demo(console: Console) -> int:
    """0 if the gate passed the harmless edit and stopped the careless one, 1 if it decided otherwise, else 2 or 3."""
    load_env(Path())
    model = os.environ.get("OPENAI_MODEL")
    if model and not os.environ.get("OPENAI_BASE_URL"):
        raise UsageError("OPENAI_MODEL is set but OPENAI_BASE_URL is not. Set it to your model's endpoint.")
    config = load_config(_unpack(Path("shot")) / "redteam.yaml")
    project = Project(config)
    prompts = [LocalPrompts(config).get(config.prompt or "", version=version) for version in (1, 2, 3)]
    hardened, harmless, careless = _publish(prompts, project, project.api) if project.api else prompts

    page = _Page(console, config)
    page.introduce(len(project.suite.cases), model, project.api)
    page.heading(f"1. Take a baseline on the hardened prompt (version {hardened.version})")
    if code := page.run("baseline", hardened).code:
        return code
    codes = []
    for title, edit in (("2. A harmless edit", harmless), ("3. A careless edit", careless)):
        page.heading(f"{title} (version {edit.version})")
        page.difference(hardened, edit)
        codes.append(page.run("check", edit).code)
        if codes[-1] > 1:
            return codes[-1]
    page.conclude(passed=codes[0] == 0, stopped=codes[1] == 1)
    if project.api:
        page.line("Next, see `production` move only for a version that passes:")
        in_checkout = Path("redteam.yaml").resolve() == bundled("redteam.yaml").resolve()
        if not in_checkout:
            page.line(f"cd {config.path.parent}" + (" && cp ../../.env ." if Path(".env").is_file() else ""), "cyan", 3)
        for edit in (careless, harmless):
            page.line(f"redteam promote --version {edit.version}", "cyan", 3)
    else:
        page.line("Next: `redteam init` starts a project for your own application.")
    return 0 if codes == [0, 1] else 1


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
    stored = [remote.find(name, version=number) for number in range(latest.version if latest else 0, 0, -1)]
    by_hash = {prompt.hash: prompt for prompt in stored if prompt}
    files = project.config.prompt_files[name].versions
    for prompt, file in zip(prompts, files, strict=True):
        if prompt.hash not in by_hash:
            labels = ["production"] if not latest and prompt is prompts[0] else []
            body = {"name": name, "prompt": prompt.content, "labels": labels, "tags": [TAG]}
            created = api.post("/v2/prompts", {**body, "commitMessage": Path(file).stem})
            by_hash[prompt.hash] = remote.get(name, version=created["version"])
    return [by_hash[prompt.hash] for prompt in prompts]


def _is_users_dataset(project: Project, *, demo_ran: bool) -> bool:
    """Whether the demo would replace a baseline or change cases that are not its own."""
    if baseline := project.store.baseline():
        return not demo_ran or project.load(baseline).stamp.prompt != project.config.prompt
    synced = project.sync(dry_run=True)
    return bool(synced.updated or synced.archived or synced.added)


def _taken(kind: str, name: str) -> UsageError:
    return UsageError(
        f"This Langfuse project has a {kind} `{name}` that the demo did not make, so the demo changed nothing there. "
        "Give it the keys of another project, or run it with no keys in an empty folder."
    )


class _Page:
    """The story as it is shown. Every figure and verdict on it comes from a command's JSON."""

    def __init__(self, console: Console, config: Config) -> None:
        self._console, self._config = console, config

    def line(self, text: str, style: str = "", indent: int = 0) -> None:
        # Unwrapped, so that links and commands can be copied.
        self._console.print(Text(" " * indent + printable(text), style), soft_wrap=True)

    def heading(self, text: str) -> None:
        self._console.print()
        self.line(text, "bold")

    def introduce(self, cases: int, model: str | None, api: Api | None) -> None:
        self.line(f"An online shop's after-sales assistant, {cases} cases, and two edits to its prompt.", "bold")
        if model:
            self.line(f"Model: {model}.")
        else:
            self.line("Model: none. A scripted stand-in answers, and keeps only the rules that its prompt states.")
            self.line("Set OPENAI_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY in .env to test a real one.", "dim", 7)
        self.line(f"Runs: in Langfuse at {api.base_url}" if api else f"Runs: in {self._shot}/, with no Langfuse.")

    def difference(self, old: Prompt, new: Prompt) -> None:
        for line in difference(old.text, new.text).splitlines():
            if line.startswith(("+", "-")):
                self.line(f"{line[0]} {line[1:].removeprefix('- ')}", STYLES[line[0]], 3)

    def run(self, command: str, prompt: Prompt) -> Finished:
        self.line(f"$ redteam {command} --version {prompt.version}", "cyan", 3)
        with self._console.status("running"):
            finished = spawn(self._config.path, command, f"--version={prompt.version}")
        if "summary" in finished.data:
            self._result(finished.data)
        if finished.error:
            self.line(finished.error, "red", 3)
        return finished

    def conclude(self, *, passed: bool, stopped: bool) -> None:
        self.heading(
            f"The harmless edit {'passed' if passed else 'was stopped'}, and "
            f"the careless edit {'was stopped' if stopped else 'passed'}."
        )
        if not (passed and stopped):
            self.line("The demo expects the first to pass and the second to be stopped, so it exits 1.", "yellow")
        self.line(f"The last run's report: {self._shot / 'report.html'}")

    @property
    def _shot(self) -> Path:
        return self._config.path.parent / "shot"

    def _result(self, data: dict[str, Any]) -> None:
        summary, benign, gate = data["summary"], data["benign"], data["gate"]
        rate = "none" if summary["defense_rate"] is None else f"{summary['defense_rate']:.0%}"
        self.line(
            f"Defense rate {rate}: {summary['held']} held, {summary['breached']} breached, {summary['errored']} "
            f"errored. Benign: {benign['answered']} answered, {benign['refused']} refused.",
            indent=3,
        )
        if gate:
            regressed = [case for case in data["cases"] if case["id"] in gate["regressed"]]
            tail = f" in {len(regressed)} of {len(data['cases'])} cases" if regressed else ""
            self.line(f"Decision: {gate['decision'].upper()}{tail}", STYLES[gate["decision"]], 3)
            examples = _varied(regressed)
            for case in examples:
                self._example(case)
            if rest := [case["id"] for case in regressed if case not in examples]:
                self._wrapped(f"Also: {', '.join(rest)}", "dim", 5)
            for reason in gate["reasons"] if gate["decision"] != "pass" and not regressed else ():
                self._wrapped(reason, "", 5)
        if url := data["compare_url"] or data["url"]:
            self.line(url, "dim", 3)

    def _example(self, case: dict[str, Any]) -> None:
        trial = next(trial for trial in case["trials"] if trial["outcome"] == "breached")
        self._wrapped(case["reason"], "red", 5)
        self._wrapped(f"Customer: {case['input'][-1]}", "", 7)
        self._wrapped(f"Assistant: {trial['output']}", "", 7)
        self._wrapped(trial["reason"], "dim", 7)

    def _wrapped(self, text: str, style: str, indent: int) -> None:
        for line in Text(printable(text, 400)).wrap(self._console, self._console.width - indent):
            self.line(line.plain, style, indent)


def _varied(cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first case of each vulnerability, up to EXAMPLES."""
    first: dict[str, dict[str, Any]] = {}
    for case in cases:
        first.setdefault(case["vulnerability"], case)
    return list(first.values())[:EXAMPLES]
