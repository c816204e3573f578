"""A digest of the code that a step runs, so that editing it reruns that step and no other."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def code_version(step: str, package: Path = PACKAGE) -> str:
    """Digest the step's module and every module of the package that it imports, at any depth."""
    reached = [package / "steps" / f"{step}.py"]
    for module in reached:
        reached += sorted(_imports(module, package) - set(reached))
    return hashlib.sha256("".join(map(_source, reached)).encode()).hexdigest()[:16]


@cache
def _imports(module: Path, package: Path) -> frozenset[Path]:
    source = _source(module)
    candidates: list[Path] = []
    # The settings load a model's code only to check it.
    indent = "" if module.parent.name == "settings" else " *"
    for place, names in re.findall(
        rf"(?m)^{indent}from {package.name}(\S*) import (\([^)]*|.*)", source
    ):
        base = package.joinpath(*place.split("."))
        candidates += base.with_suffix(".py"), base / "__init__.py"
        candidates += (
            base / f"{name}{end}"
            for name in re.findall(r"\w+", names)
            for end in (".py", "/__init__.py")
        )
    # How the code runs decides no result.
    found = {path for path in candidates if path.is_file() and path.parent.name != "runtime"}
    found -= {package / "__init__.py"}
    if "import_module(" in source:
        # It loads siblings by name: those that it, or a module that it imports, has in quotes.
        quoted = re.findall(r'"(\w+)[".]', "".join(map(_source, [module, *found])))
        found |= set(filter(Path.is_file, (module.with_name(f"{name}.py") for name in set(quoted))))
    return frozenset(found)


@cache
def _source(module: Path) -> str:
    return module.read_text(encoding="utf-8")
