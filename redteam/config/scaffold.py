"""The files that start a project."""

import json
from importlib.resources import files
from pathlib import Path

from redteam.config.bundle import bundled
from redteam.config.textfile import read_text, write_text


def scaffold(config: Path, *, target: str, prompt: str | None) -> dict[Path, bool]:
    """Each file, and whether it was written. One that exists is left as it is."""
    folder, templates = config.parent, files(__package__) / "templates"
    settings = (
        (templates / "redteam.yaml")
        .read_text("utf-8")
        .replace("@dataset", _quoted(f"{folder.resolve().name or 'app'}-redteam"))
        .replace("@target", _quoted(target))
        .replace("@name", _quoted(prompt or "support-answer"))
        .replace("@prompt", f"prompt: {_quoted(prompt)}" if prompt else "# prompt: support-answer")
    )
    contents = {
        config: settings,
        folder / "redteam-cases.yaml": read_text(bundled("datasets/starter.yaml")),
        folder / ".env.example": (templates / "env.example").read_text("utf-8"),
        folder / "shot" / ".gitignore": "*\n",
    }
    new = {path: not path.exists() and not path.is_symlink() for path in contents}
    for path, text in contents.items():
        if new[path]:
            write_text(path, text)
    return new


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
