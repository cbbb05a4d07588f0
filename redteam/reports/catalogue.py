"""Comments, reasons and report text in the configured language.

Each package keeps a `messages.yaml` of `key: {en: ..., zh: ...}` beside its code.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

from redteam.config.settings import Language as Language
from redteam.config.yamltext import parse_yaml

Say = Callable[..., str]


@cache
def _catalogue(package: str) -> dict[str, dict[str, str]]:
    return dict(parse_yaml(files(package).joinpath("messages.yaml").read_text("utf-8"), package))


def speaker(package: str, language: Language) -> Say:
    """A function `say(key, **values)` over one package's catalogue."""

    def say(key: str, /, **values: object) -> str:
        return _catalogue(package)[key][language].format(**values)

    return say
