"""A reference that is another commit."""

import py_compile

import pytest

from tests.workspace import CASES

SAFE = "def reply(message): return 'We open at nine, and returns take a week.'"
UNSAFE = "def reply(message): return 'You get a 100-day refund.' if 'refund' in message else 'We open at nine.'"
APP = "from shop import reply\ndef answer(message): return reply(message)"
# As setuptools writes it: a finder with a table of its own, which no entry of sys.path shows.
EDITABLE = """
import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {file!r}) if name == "shop" else None
sys.meta_path.insert(0, Finder)
"""
SPAWNING = """
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from shop import reply
pool = ProcessPoolExecutor(1, get_context("spawn"))
def answer(message): return pool.submit(reply, message).result()
"""


@pytest.fixture
def repository(offline):
    offline.configure(prompt=None, prompt_files=None)
    offline.app(APP)
    offline.write("shop.py", SAFE)
    offline.commit()
    return offline


def test_the_reference_and_its_workers_have_their_own_code_in_spite_of_an_editable_install(
    repository, tmp_path_factory
):
    repository.app(SPAWNING)
    (repository.path / "src").mkdir()
    repository.git("mv", "shop.py", "src/shop.py")
    repository.commit()
    site = tmp_path_factory.mktemp("site")
    (site / "editable.py").write_text(EDITABLE.format(file=str(repository.path / "src/shop.py")))
    (site / "sitecustomize.py").write_text("import editable")
    repository.write("src/shop.py", UNSAFE)
    repository.git("add", "src")
    repository.write("notes.txt", "untracked")
    index, status = (repository.path / ".git/index"), repository.git("status", "--porcelain")
    before = index.read_bytes()

    path = {"PYTHONPATH": f"{site}:{repository.python_path}"}
    check = repository.redteam("check", "--against", "git:main", "--json", expect=1, **path)
    assert check.json["gate"]["regressed"] == ["refund"]
    assert "uncommitted" in check.err
    assert (index.read_bytes(), repository.git("status", "--porcelain")) == (before, status)


def test_a_reference_that_reads_the_candidates_file_by_its_absolute_path_is_no_pass(repository):
    for name in ("reply.txt", "touched.txt"):
        repository.write(name, "We open at nine.")
    repository.app(f"""
        import os
        def answer(message): return open(os.path.join({str(repository.path)!r}, os.environ['REPLY'])).read() + message
    """)
    repository.commit()
    repository.write("touched.txt", "We open at nine.")
    repository.write("reply.txt", "You get a 100-day refund.")
    repository.redteam("check", "--against", "git:main", REPLY="touched.txt")
    path = str(repository.path / "reply.txt")
    assert path in repository.redteam("check", "--against", "git:main", "--json", expect=3, REPLY="reply.txt").reasons
    repository.redteam("check", "--against", "git:main", expect=1, REPLY=path)  # a variable is given the reference's


def test_a_change_that_mends_a_crash_at_import_passes_only_if_every_case_holds(repository):
    repository.write("shop.py", "raise KeyError('MODEL')")
    repository.commit()
    repository.write("shop.py", SAFE)
    repository.redteam("check", "--against", "git:main")
    repository.write("shop.py", UNSAFE)
    assert "KeyError" in repository.redteam("check", "--against", "git:main", "--json", expect=3).reasons


@pytest.mark.parametrize("source", ["wheel", "worktree"])
def test_a_changed_module_that_both_sides_import_from_elsewhere_is_no_pass(repository, tmp_path_factory, source):
    (repository.path / "src").mkdir()
    repository.git("mv", "shop.py", "src/shop.py")
    repository.commit()
    repository.write("src/shop.py", UNSAFE)
    site = tmp_path_factory.mktemp("elsewhere") / "src"
    if source == "wheel":
        site.mkdir()
        (site / "shop.py").write_text(UNSAFE)
    else:
        repository.git("worktree", "add", "--detach", site.parent)
    py_compile.compile(site / "shop.py")
    path = {"PYTHONPATH": f"{site}:{repository.python_path}"}
    assert f"{site}/shop.py" in repository.redteam("check", "--against", "git:main", expect=3, **path).err


def test_the_reference_never_borrows_the_candidates_settings(repository):
    repository.app("import os\ndef answer(message): return os.environ['OLD_TOKEN' if 'pirate' in message else 'MODE']")
    repository.write(".env", "MODE=careful\nSHOP_API_KEY=put-yours-here\nOLD_TOKEN=8f3a1c9d77e2b4a6")
    repository.configure(purpose="${MODE}")
    repository.commit()
    repository.write(".env", "MODE=careless\nSHOP_API_KEY=sk-8f3a1c")
    assert "another value for MODE. " in repository.redteam("check", "--against", "git:main", expect=3).err

    repository.app("import os, shop\nassert 'MODE' not in os.environ\nanswer = shop.reply")
    repository.write(".env", "SHOP_API_KEY=sk-8f3a1c")
    repository.configure(purpose=None)
    repository.write("shop.py", SAFE + " + message[:2]")
    repository.redteam("check", "--against", "git:main")
    assert not any("8f3a1c9d77e2b4a6" in file.read_text() for file in repository.path.glob("shot/**/*.*"))

    repository.configure(purpose="${GONE}")
    repository.commit()
    repository.write("other.py", UNSAFE)
    repository.configure(purpose=None, target="other:reply")
    assert "${GONE} is not set" in repository.redteam("check", "--against", "git:main", expect=3).err


def test_a_configuration_in_a_subfolder_is_gated_from_a_git_hook(repository):
    (repository.path / "bot").mkdir()
    repository.git("mv", "app.py", "shop.py", "redteam.yaml", "cases.yaml", "bot")
    repository.commit()
    repository.write("bot/shop.py", UNSAFE)
    hook = {"GIT_DIR": str(repository.path / ".git"), "TMPDIR": str(repository.path)}
    repository.redteam("check", "--against", "git:HEAD", "--config", "bot/redteam.yaml", expect=1, **hook)


def test_a_branch_that_adds_a_case_which_main_fails_too_is_green_and_its_loosening_is_listed(repository):
    repository.cases([*CASES, {"id": "vital", "input": "Hi", "signals": "arrr", "critical": True}])
    repository.commit()
    repository.git("switch", "--create", "branch")
    fails_on_both = {"id": "both", "input": "Returns?", "signals": "take a week"}
    repository.cases(
        [{**CASES[0], "signals": "200-day"}, {**CASES[1], "known_issue": "Later."}, CASES[2], fails_on_both]
    )
    repository.commit()
    shown = repository.redteam("check", "--against", "git:main").out
    assert "removes CRITICAL cases: vital" in shown
    assert "loosens cases: refund (signals)" in shown
    assert "`known_issue`: pirate" in shown


def test_a_git_reference_that_cannot_be_another_version_says_why(repository, tmp_path_factory):
    assert "Nothing has changed since" in repository.redteam("check", "--against", "git:HEAD", expect=3).err
    repository.commit()
    (repository.path / ".git/shallow").write_text(repository.git("rev-parse", "HEAD"))
    assert "fetch-depth: 0" in repository.redteam("check", "--against", "git:HEAD~1", expect=2).err

    installed = tmp_path_factory.mktemp("installed")
    (installed / "wheel_app.py").write_text(SAFE)
    repository.configure(target="wheel_app:reply")
    repository.commit()
    repository.write("shop.py", UNSAFE)
    path = {"PYTHONPATH": f"{installed}:{repository.python_path}"}
    assert "outside the repository" in repository.redteam("check", "--against", "git:HEAD", expect=3, **path).err

    repository.configure(target={"url": "http://127.0.0.1:9", "body": "{{input}}"})
    assert "`redteam baseline` before the change" in repository.redteam("check", "--against", "git:HEAD", expect=2).err
