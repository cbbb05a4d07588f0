"""Real runs in real fresh processes, forked from one that has done the imports, which are most of a run's cost."""

import multiprocessing
import os
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

from redteam.errors import RedteamError
from redteam.runs import worker
from redteam.runs.host import process
from redteam.runs.jobs import do_job

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload([__name__, "redteam.runs.engine", "jinja2", "anyio", "httpcore", "requests"])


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


class _SpareWorker:
    """Stands in for the Popen of the reference's worker. It is forked before the candidate has loaded anything."""

    def __init__(self):
        (their_input, ours_to_write), (ours_to_read, their_output) = os.pipe(), os.pipe()
        self.pid, self.returncode = os.fork(), 0
        if not self.pid:
            os.setsid()
            os.close(ours_to_write)
            os.dup2(their_input, 0)
            os.dup2(their_output, 1)
            sys.exit = os._exit
            worker.serve()
        os.close(their_output)
        self.stdin, self.stdout = os.fdopen(ours_to_write, "wb"), os.fdopen(ours_to_read, "rb")

    def wait(self, timeout=None):
        with suppress(ChildProcessError):
            os.waitpid(self.pid, 0)
        return self.returncode

    def kill(self):
        """It has ended by then, since `wait` has no time-out."""


def _main(job, config, env, pipe):
    os.environ.clear()
    os.environ.update(env)
    spare = _SpareWorker()
    worker.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": lambda *_, **__: spare})
    process.guard_exit()
    try:
        pipe.send(do_job(job, config))
    except RedteamError as error:
        pipe.send(error)
    os._exit(0)
