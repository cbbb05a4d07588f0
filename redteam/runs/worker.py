"""Run a command in a fresh process. An application may fetch its prompt at import, so one process tests one version."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Finished:
    code: int  # 0 to 3, even if the application killed the process with a code of its own
    data: dict[str, Any]  # the command's --json object
    error: str  # why there is no result, if there is none


def spawn(config: Path, command: str, *arguments: str, show: bool = False) -> Finished:
    """With `show`, the command's progress and summary go to our standard error."""
    line = [sys.executable, "-P", "-m", "redteam", command, f"--config={config}", "--json", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=pipe, stderr=None if show else pipe) as child:
        try:
            output, log = child.communicate()
        finally:
            child.terminate()  # when we are interrupted; its journal is safe
    try:
        data = json.loads(output)
    except ValueError:
        last = (log or b"").decode(errors="replace").strip()[-500:]
        return Finished(3, {}, f"The run's process ended with code {child.returncode} and no result. {last}".strip())
    return Finished(child.returncode if child.returncode in (0, 1, 2) else 3, data, data.get("error", ""))
