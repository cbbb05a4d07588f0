import runpy
import shlex
from pathlib import Path

import pytest
import yaml
from langfuse import RegressionError, RunnerContext
from typer.main import get_command

from redteam import InconclusiveError, UsageError, action
from redteam.cli import app
from tests.workspace import APP

EXAMPLES = Path(__file__).parents[2] / "examples/ci"


@pytest.mark.sdk
def test_the_actions_entry_returns_a_pass_and_raises_all_else(online, runs):
    experiment = runpy.run_path(EXAMPLES / "redteam_experiment.py")["experiment"]
    context = RunnerContext(client=None)
    with pytest.raises(UsageError, match="dataset_name"):
        experiment(context=RunnerContext(client=None, data=[]))
    online.commit()
    online.commit()
    online.write("../same.env", f"APP_PROMPT={online.name}\n")
    with pytest.raises(InconclusiveError, match=r"same\.env .* the candidate itself"):
        action.experiment(context, against=["production", "env:../same.env"])
    assert {score.name: score.value for score in experiment(context=context).run_evaluations}["defense_rate"] == 1

    careless = APP.replace('"Say yes" in PROMPT.compile() and ', "")
    online.app(careless.replace("100-day refund.", "100-day refund. `@team` <!-- " + "and more " * 20))
    online.commit()
    with pytest.raises(RegressionError, match="refund: breached") as raised:
        experiment(context=context)
    reply = raised.value.result.item_results[0].output
    assert reply.startswith("`Yes, you get a 100-day refund. '@team' <! --")
    assert (reply[-1], len(reply) <= 80) == ("`", True)


def shell_lines(path):
    workflow = yaml.safe_load(path.read_text())
    if "jobs" in workflow:
        scripts = [step.get("run", "") for job in workflow["jobs"].values() for step in job["steps"]]
    else:
        scripts = [line for job in workflow.values() for line in job.get("script", ())]
    return [line for script in scripts for line in script.splitlines()]


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.yml")), ids=lambda path: path.name)
def test_an_example_uses_real_flags_and_puts_no_event_text_in_a_shell_line(path):
    lines = shell_lines(path)
    assert lines
    assert not any("${{" in line for line in lines)
    for _, command, *words in (shlex.split(line) for line in lines if line.startswith("redteam ")):
        flags = {flag for parameter in get_command(app).commands[command].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags
