"""The files that come with the package."""

from functools import cache
from pathlib import Path
from typing import Any

from redteam.config.yamltext import parse_yaml
from redteam.core.failures import OUR_PACKAGE


def bundled(name: str) -> Path:
    """A path in the demo project, which a wheel carries inside the package and a checkout keeps beside it."""
    return (OUR_PACKAGE / "bundled" if (OUR_PACKAGE / "bundled").is_dir() else OUR_PACKAGE.parent) / name


@cache
def own_yaml(name: str) -> Any:
    """The data in one of the package's files, such as `scoring/rubrics.yaml`. All who ask share it."""
    return parse_yaml((OUR_PACKAGE / name).read_text("utf-8"), name)
