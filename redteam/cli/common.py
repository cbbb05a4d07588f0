"""What most commands do first and last."""

from pathlib import Path
from typing import TYPE_CHECKING

from redteam.cli import output

if TYPE_CHECKING:
    from redteam.engine.project import Project
    from redteam.reports.report import Report


def open_project(path: Path | None) -> "Project":
    from redteam.config.load import DEFAULT, load_config
    from redteam.engine.project import Project
    from redteam.scoring.redaction import Redactor

    config = load_config(path or DEFAULT)
    output.mask = Redactor(config)
    project = Project(config)
    output.mask = project.redactor
    if not project.api:
        output.tell(project.words.say("run.offline", folder=config.path.parent / "shot"), output.err(), "dim")
    return project


def present(report: "Report") -> None:
    from redteam.reports.data import as_json
    from redteam.reports.terminal import show

    show(report, output.out())
    if output.json_mode:
        output.emit_json(as_json(report))
