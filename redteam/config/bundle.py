"""The demo project, which a wheel carries inside the package and a checkout keeps beside it."""

from pathlib import Path


def bundled(name: str) -> Path:
    """The path of `demo`, `datasets`, `redteam.yaml` or a file below them."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name
