import sys
import uuid

import pytest


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a user's module beside the configuration, and gives its name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    name = f"judges_{uuid.uuid4().hex}"

    def write(source):
        (tmp_path / f"{name}.py").write_text(source)
        return name

    return write
