"""Where a dataset's runs lie in the shot/ folder, and how their JSON is read."""

import json
from pathlib import Path
from typing import Any

from redteam.config.settings import Config
from redteam.config.textfile import read_text
from redteam.core.hashing import slug
from redteam.errors import InconclusiveError


def dataset_folder(config: Config) -> Path:
    return config.shot / "runs" / slug(config.dataset)


def run_folder(config: Config, name: str) -> Path:
    return dataset_folder(config) / slug(name)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InconclusiveError(f"{path} is damaged: {error}. Restore it, or remove it and run again.") from None
