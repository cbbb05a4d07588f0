"""Which code is the fixture's and which is the application's, found without importing either."""

import ast
import os
import warnings
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from redteam.config.settings import Config
from redteam.core.hashing import digest
from redteam.scoring.judges.sources import file_of, own_files


@dataclass(frozen=True, slots=True)
class FixtureCode:
    module: Path | None = None
    used: frozenset[Path] = frozenset()  # the project's files that it imports or names, and its module
    application: frozenset[Path] = frozenset()  # the same for the target
    own: frozenset[Path] = frozenset()  # surely not the application's, which a fixture may be alone in importing
    asserts: bool = False  # if not, it judges no case
    digest: str = ""


def fixture_code(config: Config) -> FixtureCode:
    target = config.target if isinstance(config.target, str) else ""
    return _read(config.fixture, target, config.root) if config.fixture else FixtureCode()


@cache
def _read(spec: str, target: str, root: Path) -> FixtureCode:
    module = file_of(spec.partition(":")[0], root)
    if module is None:  # the worker says why
        return FixtureCode(asserts=True, digest=digest(spec))
    used, application = files_of(spec, root), files_of(target, root)
    has_folder = "." in spec.partition(":")[0] or module.stem == "__init__"
    own = {path for path in used - application if path == module or (has_folder and module.parent in path.parents)}
    trees = [*definition(module, spec), *(tree_of(path) for path in sorted(own) if path.suffix == ".py")]
    checking = [*with_its_needs(module, spec), *map(tree_of, used - application)]
    setting_up = {ast.dump(node, include_attributes=True) for node in _set_up(definition(module, spec))}
    assertions = (node for tree in checking for node in ast.walk(tree) if _is_assertion(node))
    asserts = any(ast.dump(node, include_attributes=True) not in setting_up for node in assertions)
    return FixtureCode(module, used, application, frozenset(own), asserts, digest(list(map(ast.unparse, trees))))


def files_of(spec: str, root: Path) -> frozenset[Path]:
    """A function's module, the project's modules that it imports, and the files that these name in a string."""
    name = spec.partition(":")[0]
    module = file_of(name, root)
    if module is None or "site-packages" in module.parts:
        return frozenset([module] if module else [])
    top = module.parents[name.count(".") + (module.stem == "__init__")]  # such as src/
    modules = own_files([name], top).values()
    return frozenset([*modules, *(file for path in modules for file in _named_by(path, root))])


def tree_of(path: Path) -> ast.Module:
    """Empty for a file that is no Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes() if path.suffix == ".py" else "")
    except (OSError, SyntaxError, ValueError):
        return ast.parse("")


def definition(module: Path, spec: str) -> list[ast.stmt]:
    """The statements that give the module that function."""
    name = spec.partition(":")[2].partition(".")[0]
    return [statement for statement in tree_of(module).body if name in defined_by([statement])]


def with_its_needs(module: Path, spec: str, besides: Set[str] = frozenset()) -> list[ast.stmt]:
    """The definition, and those of the module's other names that it uses, directly or through these."""
    statements, lines = tree_of(module).body, {statement.lineno for statement in definition(module, spec)}
    while True:
        chosen = [statement for statement in statements if statement.lineno in lines]
        used = {node.id for statement in chosen for node in ast.walk(statement) if isinstance(node, ast.Name)} - besides
        more = {statement.lineno for statement in statements if used & defined_by([statement])} - lines
        if not more:
            return chosen
        lines |= more


def defined_by(nodes: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            names |= defined_by(ast.iter_child_nodes(node))
    return names


def _named_by(module: Path, root: Path) -> Iterator[Path]:
    constants = (node.value for node in ast.walk(tree_of(module)) if isinstance(node, ast.Constant))
    names = {value for value in constants if isinstance(value, str) and "." in value[1:]}
    paths = (folder / name for name in names for folder in (module.parent, root))
    return (Path(os.path.normpath(path)) for path in paths if os.path.isfile(path))  # noqa: PTH113, which never raises


def _set_up(statements: list[ast.stmt]) -> list[ast.AST]:
    """The assertions before the `yield`, which check no end state. Those of an inner function may run later."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    first = min((node.lineno for node in nodes if isinstance(node, ast.Yield)), default=0)
    early = [node for node in nodes if isinstance(node, ast.stmt) and (node.end_lineno or first) < first]
    lasting = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    later = {inner for node in early if isinstance(node, lasting) for inner in ast.walk(node)}
    return [node for node in early if isinstance(node, ast.Assert) and node not in later]


def _is_assertion(node: ast.AST) -> bool:
    """`assert`, `raise AssertionError`, or a call of a library's helper, such as `mock.assert_not_called`."""
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return isinstance(node, ast.Assert) or name.lower().startswith("assert")
