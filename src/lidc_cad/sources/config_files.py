"""A check on config files that YAML's own loader leaves out."""

from pathlib import Path

import yaml

from lidc_cad.errors import InputError


def check_unique_keys(path: Path) -> None:
    """Refuse a key given twice in one map, as all but its last value would be dropped unseen."""
    nodes = [yaml.compose(path.read_bytes(), yaml.SafeLoader)]
    for node in nodes:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            children, seen = [value for _, value in node.value], set()
            for key, _ in node.value:
                if str(key.value) in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"{path}, line {line}: {key.value!r} is given twice.")
                seen.add(str(key.value))
        nodes += [child for child in children if child not in nodes]  # an alias is visited once
