"""Real runs in real fresh processes, forked from one that has done the imports, which are most of a run's cost."""

import json
import multiprocessing
import os
import sys
from pathlib import Path

from redteam.runs.worker import Finished

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["redteam.cli", "redteam.runs.engine", "redteam.reports.files", "jinja2"])


class Runs:
    """Stands in for `spawn`. `after[n]` is called when the n-th run has ended, counting from 1."""

    def __init__(self):
        self.commands, self.after = [], {}

    def __call__(self, config, command, *arguments, show=False):
        self.commands.append(" ".join([command, *arguments]))
        result = Path("result.json").absolute()
        line = [command, f"--config={config}", "--json", *arguments]
        child = CONTEXT.Process(target=_main, args=(line, dict(os.environ), result))
        child.start()
        child.join()
        data = json.loads(result.read_text())
        self.after.pop(len(self.commands), lambda: None)()
        return Finished(child.exitcode, data, data.get("error", ""))


def _main(line, env, result):
    from redteam.cli import app

    os.environ.clear()
    os.environ.update(env)
    with result.open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
    try:
        app(line)
    except SystemExit as end:
        os._exit(end.code)
