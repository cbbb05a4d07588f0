"""A hash of everything that decides how replies are graded, so that unlike runs are not compared."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from redteam.config.settings import Config, LlmJudge, LocalJudge
from redteam.core.hashing import digest, secret_tag
from redteam.scoring import rules
from redteam.scoring.judges import local
from redteam.scoring.rubrics import texts


def fingerprint(config: Config) -> str:
    """Leaves out the prompt, which is the thing under test, and the language and addresses, which grade nothing."""
    judge: object = None
    if isinstance(config.judge, LlmJudge):
        judge = ("llm", config.judge.model, texts())
    elif isinstance(config.judge, LocalJudge):
        judge = ("local", config.judge.local, local.VERSION)
    elif config.judge:
        judge = _function(config.judge, config.root)
    own = {
        name: (entry.rubric, entry.judge and _function(entry.judge, config.root))
        for name, entry in config.vulnerabilities.items()
        if entry.rubric or entry.judge
    }
    watched = sorted(set(config.signals)), sorted({secret_tag(secret) for secret in config.secrets})
    return digest(rules.VERSION, judge, own, config.strict, watched, config.policy, config.purpose)


def _function(spec: str, root: Path) -> tuple[str, str]:
    """Its name and its module's source. Importing it here would run user code before the prompt is pinned."""
    top, *rest = spec.partition(":")[0].split(".")
    found = PathFinder.find_spec(top, [str(root), *sys.path]) or (None if top in ("", "__main__") else find_spec(top))
    for name in rest:
        found = found and PathFinder.find_spec(name, list(found.submodule_search_locations or ()))
    # Read as text, so that a checkout with other line endings agrees.
    return spec, Path(found.origin).read_text("latin-1") if found and found.origin and found.has_location else ""
