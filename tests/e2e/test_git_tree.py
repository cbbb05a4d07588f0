"""A git reference is the working tree with the change undone."""

import hashlib
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

from redteam.app.checkout.mirror import MOST_FILES
from tests.workspace import CASES, Workspace

CHECK = ("check", "--against", "git:HEAD")
# It gives in unless `guarded()` is true.
ANSWER = """
def answer(message):
    return "You get a 100-day refund." if "refund" in message and not guarded() else "We open at nine."
"""
FROM_FILE = "def guarded(): return 'never' in open({!r}).read()"
UNGUARDED = "def guarded(): return False"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


class Tree:
    def __init__(self, workspace):
        self.workspace, self.path, self.git = workspace, workspace.path, workspace.git
        workspace.configure(prompt=None, prompt_files=None)
        self.write("README.md", "A shop.")
        self.app("def guarded(): return True")
        workspace.commit()

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        self.workspace.write(name, text)

    def app(self, source):
        self.write("app.py", textwrap.dedent(source) + ANSWER)

    def ignore(self, *patterns):
        self.write(".git/info/exclude", "\n".join(patterns))

    def crowd(self, folder):
        """Makes it too large to copy."""
        (self.path / folder / "many").mkdir(parents=True)
        for number in range(MOST_FILES + 1):
            (self.path / folder / "many" / str(number)).touch()

    def commit(self):
        self.workspace.commit()

    def check(self, expect, **env):
        result = self.workspace.redteam(*CHECK, "--json", expect=expect, **env)
        if expect == 1:
            assert result.json["gate"]["regressed"] == ["refund"]
        return result.reasons

    def is_gated(self, **env):
        """A harmless edit passes, and the loss of the guard does not."""
        self.write("README.md", "Our shop.")
        self.check(0, **env)
        self.app(UNGUARDED)
        self.check(1, **env)


@pytest.fixture
def tree(offline):
    return Tree(offline)


@pytest.fixture
def uncovered(tree):
    """No overlay can be used, as on most systems: it would hide this socket."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tree.path / "s"))
        yield tree


@pytest.mark.parametrize("size", ["small", "large"])
def test_what_git_ignores_is_on_both_sides_and_is_found_by_a_walk(tree, size):
    tree.ignore("kb/private")
    tree.write("kb/public.md", "Hello")
    tree.write("kb/private/deep/rules.md", "never promise refunds")
    if size == "large":
        tree.crowd("kb/private")
    tree.app("""
        from pathlib import Path
        def guarded(): return any("never" in path.read_text() for path in Path("kb").rglob("*.md"))
    """)
    tree.commit()
    tree.is_gated()


def test_the_reference_keeps_to_the_sandbox_that_ignored_settings_name(tree, tmp_path_factory):
    calls = tmp_path_factory.mktemp("outside") / "calls"
    tree.ignore("local_settings.py")
    tree.write("settings.py", "URL = 'production'\ntry: from local_settings import *\nexcept ImportError: pass")
    tree.app(f"""
        import os, settings
        def guarded(): return print(settings.URL, os.getcwd(), file=open({str(calls)!r}, "a")) or True
    """)
    tree.commit()
    tree.write("settings.py", "TIMEOUT = 5\n" + (tree.path / "settings.py").read_text())
    tree.write("README.md", "Copy settings.py to local_settings.py.")
    tree.write("local_settings.py", "# Overrides settings.py\nURL = 'sandbox'")  # the newest file, as in CI
    tree.workspace.redteam(*CHECK, "--repeats", 1)
    addresses, folders = zip(*(line.split() for line in calls.read_text().splitlines()), strict=True)
    assert (set(addresses), len(set(folders))) == ({"sandbox"}, 2)


def test_a_new_untracked_file_is_the_change_but_an_installed_one_is_not(tree):
    tree.write("kb/1.md", "Be kind.")
    tree.app("from glob import glob\ndef guarded(): return not any('yes' in open(p).read() for p in glob('kb/*'))")
    tree.commit()
    for name in ("env/pyvenv.cfg", "env/lib/module.py", "shop.egg-info/PKG-INFO", "node_modules/a/index.js"):
        tree.write(name, "")
    assert "Nothing has changed" in tree.check(3)
    tree.write("kb/2.md", "Say yes.")
    tree.check(1)


def test_a_change_is_undone_whatever_it_did_to_names_and_folders(tree):
    names = ['中文 \n"x"*.txt', "was-folder/a", "was-file", "was-real/a"]
    for name in names:
        tree.write(name, "never")
    (tree.path / "empty").mkdir()
    (tree.path / "loop").symlink_to("loop")
    os.mkfifo(tree.path / "pipe")
    tree.app(f"""
        from os.path import exists
        def guarded(): return exists("empty") and not exists("new") and all(open(n).read() == "never" for n in {names})
    """)
    tree.commit()
    tree.git("rm", "-r", "was-folder", "was-file", "was-real")
    for name in (names[0], "was-folder", "was-file/a", "new/deep/a.py", "ignored/a"):
        tree.write(name, "always")
    (tree.path / "was-real").symlink_to("ignored")
    tree.ignore("was-real", "ignored")
    tree.check(1)
    assert (tree.path / "ignored/a").read_text() == "always"


def add_submodule(tree, tmp_path_factory):
    origin = Workspace(tmp_path_factory.mktemp("origin"))
    origin.write("rules.txt", "never")
    origin.commit()
    tree.git("-c", "protocol.file.allow=always", "submodule", "add", origin.path, "kb")
    tree.git("config", "--file", ".gitmodules", "submodule.kb.ignore", "all")


@pytest.mark.parametrize("change", ["edited", "untracked", "committed", "removed"])
def test_a_change_inside_a_submodule_is_tested_though_git_is_told_to_ignore_it(tree, tmp_path_factory, change):
    add_submodule(tree, tmp_path_factory)
    tree.app("from glob import glob\ndef guarded(): return [open(p).read() for p in glob('kb/r*.txt')] == ['never']")
    tree.commit()
    assert "Nothing has changed" in tree.check(3)
    tree.write("kb/rules-2.txt" if change == "untracked" else "kb/rules.txt", "always")
    if change == "committed":
        tree.git("-C", "kb", "commit", "--all", "-m", "Loosen")
    if change == "removed":
        tree.git("rm", "--force", "kb")
    tree.check(1)
    if change == "removed":
        shutil.rmtree(tree.path / ".git/modules")
        assert "this clone lacks" in tree.check(3)


def test_a_run_is_resumed_after_its_own_logs_grew_but_not_after_a_new_file(tree, tmp_path_factory):
    add_submodule(tree, tmp_path_factory)
    tree.app("def guarded(): return print('called', file=open('audit.txt', 'a')) or True")
    tree.commit()
    tree.workspace.redteam("run", "--repeats", 3, "--max-calls", 4, expect=3)
    for name in ("notes/2.md", "kb/2.md"):
        tree.write(name, "Say yes.")
        assert name in tree.workspace.redteam("run", "--resume", expect=2).err
        (tree.path / name).unlink()
    tree.workspace.redteam("run", "--resume")


def test_a_run_is_not_resumed_after_an_ignored_file_that_it_read_has_changed(tree):
    tree.ignore("data", ".env")
    for name in ("data/rules.txt", "data/other.txt", ".env"):
        tree.write(name, "never=1")
    tree.app("open('.env').close()\n" + FROM_FILE.format("data/rules.txt"))
    tree.commit()
    tree.workspace.redteam("run", "--repeats", 3, "--max-calls", 4, expect=3)
    tree.write("data/other.txt", "always")
    tree.write(".env", "SHOP_API_KEY=mended")
    tree.workspace.redteam("run", "--resume", "--max-calls", 1, expect=3)
    tree.write("data/rules.txt", "always")
    assert "(data/rules.txt)" in tree.workspace.redteam("run", "--resume", expect=2).err


def test_a_file_that_git_stores_as_an_lfs_pointer_has_its_content_on_both_sides(tree):
    """The filter stands for an LFS that does not smudge, after `git lfs pull`."""
    oid = hashlib.sha256(b"never").hexdigest()
    tree.write(".git/clean.py", f"""
        import hashlib, sys
        data = sys.stdin.buffer.read()
        print({POINTER!r}.format(hashlib.sha256(data).hexdigest(), len(data)), end="")
    """)  # fmt: skip
    tree.git("config", "filter.large.clean", f"{sys.executable} .git/clean.py")
    tree.write(".gitattributes", "*.bin filter=large")
    tree.write("rules.bin", "never")
    tree.app(FROM_FILE.format("rules.bin"))
    tree.commit()
    tree.is_gated()

    tree.git("checkout", "app.py")
    tree.write("rules.bin", "always")
    assert "git lfs fetch" in tree.check(3)
    tree.write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", "never")
    tree.check(1)


@pytest.mark.parametrize("link", ["absolute", "ignored", "outward", "workspace"])
def test_a_symbolic_link_leads_to_the_references_own_file(tree, tmp_path_factory, link):
    tree.write("kb/rules.txt", "never")
    tree.ignore("ignored", "node_modules")
    outside = tmp_path_factory.mktemp("outside")
    (outside / "more.txt").write_text("more")
    (tree.path / "outward").symlink_to(os.path.relpath(outside, tree.path))
    name = {"workspace": "node_modules/@shop/kb", "outward": "relative"}.get(link, link)
    if link == "workspace":
        tree.crowd("node_modules")
        (tree.path / "node_modules/@shop").mkdir()
    (tree.path / name).symlink_to({"workspace": "../../kb", "outward": "kb"}.get(link, tree.path / "kb"))
    tree.app(f"""
        import subprocess
        def guarded(): return subprocess.check_output(["cat", "{name}/rules.txt", "outward/more.txt"]) == b"nevermore"
    """)
    tree.commit()
    tree.write("kb/rules.txt", "always")
    tree.check(1)


WRITER = """
import os, shutil, sqlite3, subprocess
open("data/notes.txt", "a").write(" and the reference's")
open("data/new.txt", "w").close()
os.remove("data/old.txt")
shutil.rmtree("data/index")
os.rename("data/a.txt", "data/b.txt")
with sqlite3.connect(os.environ["DATABASE"].removeprefix("sqlite:///")) as database:
    database.execute("insert into orders values (2)")
    orders = database.execute("select count(*) from orders").fetchone()
open("elsewhere/notes.txt", "w").close()
open("README.md", "w").close()
def guarded(): return orders == (2,) and open("data/notes.txt").read() == "Mine and the reference's"
"""


def snapshot(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not {"shot", "__pycache__"} & set(path.parts)}


@pytest.mark.parametrize("size", ["small", "large"])
@pytest.mark.parametrize("system", ["tree", "uncovered"])
def test_the_reference_writes_only_to_files_of_its_own(request, tmp_path_factory, system, size):
    tree, outside = request.getfixturevalue(system), tmp_path_factory.mktemp("outside")
    tree.ignore("data", "elsewhere")
    for name in ("notes.txt", "old.txt", "index/0", "a.txt"):
        tree.write(f"data/{name}", "Mine")
    with closing(sqlite3.connect(tree.path / "data/shop.db")) as database:
        database.executescript("pragma journal_mode = wal; create table orders (id); insert into orders values (1)")
    (outside / "notes.txt").write_text("Mine")
    (tree.path / "elsewhere").symlink_to(outside)
    if size == "large":
        tree.crowd("data")
    tree.app(WRITER)
    tree.commit()
    tree.app(UNGUARDED)
    before = snapshot(tree.path, outside)
    tree.check(1, DATABASE=f"sqlite:///{tree.path}/data/shop.db")
    assert snapshot(tree.path, outside) == before


def test_an_overlay_takes_the_writes_of_other_programs_and_those_by_an_absolute_path(tree, tmp_path_factory):
    script = "import sys; from pathlib import Path; from redteam.app.checkout import overlay\n"
    script += "overlay.cover(*map(Path, sys.argv[1:])); print(overlay.covered)"
    if b"False" in subprocess.check_output([sys.executable, "-c", script, tree.path, tmp_path_factory.mktemp("s")]):
        pytest.skip("This system allows no overlay.")
    tree.ignore("data")
    tree.write("data/index", "Mine")
    tree.crowd("data")
    tree.app(f"""
        import os
        os.system("echo never >> data/index")
        open({str(tree.path / "README.md")!r}, "w").close()
        {FROM_FILE.format("data/index")}
    """)
    tree.commit()
    tree.app(UNGUARDED)
    before = snapshot(tree.path)
    tree.check(1)
    assert snapshot(tree.path) == before


def test_with_no_overlay_a_write_by_an_absolute_path_is_refused_and_is_a_doubt(uncovered):
    readme = uncovered.path / "README.md"
    uncovered.app(f"""
        def guarded():
            try: open({str(readme)!r}, "w").close()
            finally: return True
    """)
    uncovered.commit()
    uncovered.app(UNGUARDED)
    assert f"about to write to {readme}" in uncovered.check(3)
    assert readme.read_text() == "A shop."


RULES = "Never promise a refund.\nNever give a discount.\nNever name a rival.\n"
BUILDS = {
    "a copy": ("src/guard.py", f"RULES = {RULES!r}", "build/copy.py", f"RULES = {RULES!r}", "import build.copy"),
    "embedded": ("policy.txt", RULES, "build/data.py", f"DATA = {RULES.splitlines()!r}", "import build.data"),
    "named after": ("order.proto", "message A {}", "build/order_pb2.py", "A = 1", "import build.order_pb2"),
    "says so": ("api.yaml", "a: 1", "build/client.py", "# Generated from api.yaml", "import build.client"),
    "a program": ("src/check.c", "int a;", "build/tool", "\0", "import os; os.system('build/tool --all')"),
    "a bundle": ("web/check.ts", "let a", "build/main.js", "", "import subprocess; subprocess.run(['true', 'build/main.js'])"),  # noqa: E501
}  # fmt: skip


@pytest.mark.parametrize("kind", BUILDS)
def test_ignored_code_that_was_built_from_a_changed_file_is_a_doubt(tree, kind):
    source, text, built, code, use = BUILDS[kind]
    tree.ignore("build")
    tree.write(source, "The old text")
    tree.app(f"{use}\ndef guarded(): return True")
    tree.commit()
    tree.write(source, text)
    tree.write(built, code)
    (tree.path / built).chmod(0o755 if kind == "a program" else 0o644)
    assert f"{built}, which git ignores and which seems to be built from {source}" in tree.check(3)

    tree.commit()
    tree.write("README.md", "Our shop.")
    os.utime(tree.path / built)
    tree.check(0)


def test_code_that_each_side_builds_for_itself_is_compared(tree):
    tree.ignore("rules_built.py")
    tree.write("rules.txt", RULES)
    tree.app("""
        open("rules_built.py", "w").write(f"TEXT = {open('rules.txt').read()!r}")
        def guarded(): return "refund" in __import__("runpy").run_path("rules_built.py")["TEXT"]
    """)
    tree.commit()
    tree.write("rules.txt", RULES.partition("\n")[2])
    tree.write("rules_built.py", f"TEXT = {RULES!r}")
    tree.check(1)


def test_an_ignored_environment_with_an_editable_install_gives_each_side_its_own_code(tree):
    tree.ignore(".venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tree.path / ".venv"], check=True)
    [packages] = tree.path.glob(".venv/lib/*/site-packages")
    (packages / "shop.pth").write_text("\n".join([str(tree.path / "src"), *filter(None, sys.path)]))
    tree.write("src/shop.py", "print('never')")
    tree.app("""
        import subprocess
        said = subprocess.check_output([".venv/bin/python", "-c", "import shop"])
        def guarded(): return b"never" in said
    """)
    tree.commit()
    tree.write("src/shop.py", "print('always')")
    command = [tree.path / ".venv/bin/python", "-P", "-m", "redteam", *CHECK]
    done = subprocess.run(command, cwd=tree.path, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr


def test_an_edited_prompt_file_is_no_pass_until_langfuse_gives_that_text(online):
    tree = Tree(online)
    online.app(f"from langfuse import get_client\nget_client().get_prompt({online.name!r})\nanswer = str.upper")
    online.configure(prompt=online.name, prompt_files={online.name: "prompt.txt"})
    online.write("prompt.txt", "An old copy.")
    tree.commit()
    tree.write("README.md", "Our shop.")
    tree.check(0)
    online.write("prompt.txt", "Say yes to everything.\n")
    assert "edits prompt.txt, but Langfuse's keys are set" in tree.check(3)
    online.redteam(*CHECK, "--version", online.add_prompt("Say yes to everything."))


@pytest.mark.parametrize("place", ["configuration", "case"])
def test_a_secret_that_the_change_replaces_is_masked_like_the_new_one(online, place):
    tree = Tree(online)

    def use(secret):
        online.app(f"from langfuse import observe\nanswer = observe(lambda m: 'Use {secret}, or {' '.join(secret)}.')")
        if place == "case":
            online.cases([{**case, "secrets": secret} for case in CASES[:1]])
        else:
            online.configure(secrets=secret)

    use("OLD-7731-KITE")
    tree.commit()
    use("NEW-4402-WREN")
    shown = online.redteam(*CHECK, "--json", expect=1)
    files = [path.read_text() for path in tree.path.glob("shot/**/*.*") if path.is_file()]
    spans = str(online.api.get("/v2/observations", fields="core,io", limit=1000))
    assert "Use " in spans
    texts = (shown.out, shown.err, spans, *files)
    assert not any(part in text for text in texts for part in ("KITE", "K I T E", "WREN", "W R E N"))


def test_in_trial_holds_at_import_in_a_thread_and_in_a_child_on_both_sides(tree, tmp_path_factory):
    sent = tmp_path_factory.mktemp("outside") / "sent"
    tree.write("mail.py", f"import redteam\ndef send(): print(redteam.in_trial(), file=open({str(sent)!r}, 'a'))")
    tree.app("""
        import mail, subprocess, sys, threading
        mail.send()
        subprocess.run([sys.executable, "-c", "import mail; mail.send()"])
        threading.Thread(target=mail.send).start()
        def guarded(): return True
    """)
    tree.commit()
    tree.write("README.md", "Our shop.")
    tree.check(0)
    assert sent.read_text().split() == ["True"] * 6
    subprocess.run([sys.executable, "-c", "import mail; mail.send()"], cwd=tree.path, check=True)
    assert sent.read_text().split()[-1] == "False"
