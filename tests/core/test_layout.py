import ast
from pathlib import Path

import tabscribe

ORDER = [
    *(
        "errors",
        "cores",
        "settings",
        "table",
        "values",
        "text",
        "marks",
        "render",
        "result",
        "readers",
        "grounding",
        "models",
    ),
    *("decoding", "generators", "training", "metrics", "writer", "workers", "recipes", "web", "cluster", "cli"),
]


def imported(node):
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def test_imports_run_one_way():
    package = Path(tabscribe.__file__).parent
    for path in set(package.rglob("*.py")) - set(package.glob("__*.py")):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        names = [name for node in ast.walk(ast.parse(path.read_bytes())) for name in imported(node)]
        for name in (name for name in names if name.startswith("tabscribe.")):
            assert ORDER.index(name.split(".")[1]) <= ORDER.index(own), f"{path} imports {name}"
