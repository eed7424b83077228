"""A development environment has everything installed, so it hides a missing dependency."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
OWN = ("evalsite", "campaigns", "mtcore")


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_product_declares_every_library_that_it_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = project["optional-dependencies"] | {"dev": [], "": project["dependencies"]}
    declared = {canonicalize_name(Requirement(r).name) for group in groups.values() for r in group}
    provided = {
        module
        for module, distributions in packages_distributions().items()
        if declared & set(map(canonicalize_name, distributions))
    }
    imported = {name for own in OWN for p in (ROOT / own).rglob("*.py") for name in imports(p)}
    assert "django" in imported
    imported.remove("comet")  # Only in the environment that `evalsite install comet` makes.
    assert not imported - provided - sys.stdlib_module_names - set(OWN)
