"""Pass our patches on to the Python processes that the application starts, such as `spawn` workers.

They find `startup/sitecustomize.py` on their path, which calls `install_in_child` when they import the SDK.
"""

import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from redteam.app.host.process import at_exit

FOLDER, PREFIX = "REDTEAM_HOST_FOLDER", "REDTEAM_HOST_PREFIX"
STARTUP = Path(__file__).parent / "startup"


def bequeath(setup: object) -> Path:
    """Returns the file for the children's notes."""
    folder = Path(tempfile.mkdtemp(prefix="redteam-"))
    at_exit(lambda: shutil.rmtree(folder, ignore_errors=True))
    (folder / "setup").write_bytes(pickle.dumps(setup))
    (folder / "notes").touch()
    path = os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")]))
    os.environ.update({FOLDER: str(folder), PREFIX: sys.prefix, "PYTHONPATH": path})
    return folder / "notes"


def inherit() -> tuple[Any, Path]:
    folder = Path(os.environ[FOLDER])
    return pickle.loads((folder / "setup").read_bytes()), folder / "notes"


def own_environment() -> dict[str, str]:
    """For a process of ours, which tests another version and so must not inherit this one's."""
    return {name: value for name, value in os.environ.items() if name not in (FOLDER, PREFIX)}
