import subprocess
import sys
import zipfile
from pathlib import Path

from tests.workspace import Workspace


def test_the_wheel_installs_one_package_that_carries_the_demo(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["redteam"]
    assert not list(site.rglob("*.pyc"))

    with Workspace(tmp_path) as user:
        report = user.redteam("doctor", "--config", site / "redteam/bundled/redteam.yaml", PYTHONPATH=str(site))
        assert "`after-sales-answer`" in report.out
        user.redteam("init", "--config", "new/redteam.yaml", PYTHONPATH=str(site))
    assert "starter-override" in (tmp_path / "new/redteam-cases.yaml").read_text("utf-8")
