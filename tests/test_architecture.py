import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src/whywin"
LAYERS = ["data", "models", "demo", "views", "cli"]


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    above = tuple(f"whywin.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    upward = [
        (path.name, node.module)
        for path in (SOURCE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith(above)
    ]
    assert upward == []
