"""Real runs in real fresh processes, forked from one that has done the imports, which are most of a run's cost."""

import multiprocessing
import os

from redteam.errors import RedteamError
from redteam.runs.host import process
from redteam.runs.jobs import do_job

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["redteam.runs.engine", "redteam.runs.jobs", "redteam.reports.files", "jinja2"])


class Runs:
    """Stands in for `in_worker`. `after[n]` is called when the n-th run has ended, counting from 1."""

    def __init__(self):
        self.made, self.after = [], {}

    def __call__(self, job, config, *, show=False):
        self.made.append(_described(job.keywords.get("options")))
        ours, theirs = CONTEXT.Pipe()
        child = CONTEXT.Process(target=_main, args=(job, config, dict(os.environ), theirs))
        child.start()
        theirs.close()
        result = ours.recv()
        child.join()
        self.after.pop(len(self.made), lambda: None)()
        if isinstance(result, RedteamError):
            raise result
        return result


def _described(options):
    """Such as "3 deep", or "3 against 1"."""
    if options is None:
        return "no run"
    depth = " deep" if options.deep else ""
    return f"{options.version or 'live'}{depth}" + (f" against {options.against}" if options.against else "")


def _main(job, config, env, pipe):
    os.environ.clear()
    os.environ.update(env)
    process.guard_exit()
    try:
        pipe.send(do_job(job, config))
    except RedteamError as error:
        pipe.send(error)
    os._exit(0)
