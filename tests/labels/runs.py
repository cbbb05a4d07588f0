"""Note the runs that `promote` and `watch` start."""

from redteam.engine.jobs import in_worker


class Runs:
    """Wraps `in_worker`. `after[n]` is called when the n-th run has ended, counting from 1."""

    def __init__(self):
        self.made, self.after = [], {}

    def __call__(self, job, config, *, show=False):
        self.made.append(_described(job.keywords.get("options")))
        try:
            return in_worker(job, config, show=show)
        finally:
            self.after.pop(len(self.made), lambda: None)()


def _described(options):
    """Such as "3 against 1"."""
    if options is None:
        return "no run"
    return f"{options.version or 'live'}" + (f" against {' '.join(options.against)}" if options.against else "")
