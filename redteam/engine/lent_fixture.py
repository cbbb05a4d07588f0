"""The candidate's fixture serves a git reference too, so it is written into that commit's checkout."""

import ast
import filecmp
from pathlib import Path

from redteam.app.checkout import Checkout
from redteam.config.settings import Config
from redteam.core.problems import Difference, Reason
from redteam.scoring.fixture_code import defined_by, definition, files_of, fixture_code, tree_of, with_its_needs


def lend_fixture(ours: Config, theirs: Config, checkout: Checkout) -> list[Reason]:
    """No code that may be the application's is replaced. Returns what the branch has done to the fixture."""
    code, spec, changed = fixture_code(ours), ours.fixture or "", []
    their_application = files_of(theirs.target, theirs.root) if spec and isinstance(theirs.target, str) else ()
    for path in sorted(code.used):
        twin = checkout.twin(path)
        if twin is None or (twin.is_file() and _is_same(twin, path)):
            continue
        is_shared = path in code.application or twin.resolve() in {file.resolve() for file in their_application}
        is_changed = not is_shared
        if not twin.exists() or (path in code.own and not is_shared):
            _write(checkout, twin, path.read_bytes())
        elif path == code.module and _text(definition(path, spec)) != _text(definition(twin, spec)):
            # In a module of the application's, only the function is lent, with what that module lacks for it.
            function = _text(with_its_needs(path, spec, besides=defined_by(tree_of(twin).body)))
            _write(checkout, twin, twin.read_bytes() + f"\n{function}\n".encode())
            is_changed = True
        changed += [checkout.name_of(twin).as_posix()] if is_changed else []
    if theirs.fixture and not spec:
        return [Difference("fixture.branch_removes", name=theirs.fixture)]
    if theirs.fixture and (changed or theirs.fixture != spec):
        return [Difference("fixture.branch_changes", ids=tuple(changed or [spec]))]
    return []


def _is_same(old: Path, new: Path) -> bool:
    """Comments and layout aside."""
    if old.samefile(new) or filecmp.cmp(old, new, shallow=False):
        return True
    return new.suffix == ".py" and _text(tree_of(old).body) == _text(tree_of(new).body)


def _text(statements: list[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def _write(checkout: Checkout, twin: Path, content: bytes) -> None:
    checkout.links.own(twin)
    twin.parent.mkdir(parents=True, exist_ok=True)
    twin.unlink(missing_ok=True)
    twin.write_bytes(content)
