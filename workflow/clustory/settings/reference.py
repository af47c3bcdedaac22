"""The settings reference and the editor's JSON Schema, both made from the model."""

import json
from typing import Any

from pydantic import BaseModel

from clustory.settings import Combining, Reading, Settings
from clustory.settings.analysing import Analysing
from clustory.settings.describing import Describing
from clustory.settings.figures import Figures
from clustory.settings.mistakes import sections_of
from clustory.settings.preparing import Preparing
from clustory.settings.subsetting import Subsetting

INTRODUCTION = """\
# Settings

<!-- Made from workflow/clustory/settings/ by `make docs`. -->

`config.yaml` names each dataset, and only its `path` is required. Paths are relative to the folder
that you run in. All mistakes are listed at once, and an unknown key gets the nearest known one.

```yaml
defaults:
  scale: robust
datasets:
  soil:
    path: soil.xlsx
    k: [3, 4]
    hierarchy: {linkage: [ward, average], height: 2.5}
```

On the command line, a setting outranks the file for every dataset, and `data` runs one file in
place of `config.yaml`:

```sh
clustory analyse my.csv k=3 hierarchy.linkage=average
clustory run k=3 "columns=[height, weight]"
snakemake --config data=my.csv scale=robust "defaults={k: 3}"
```

Bare `snakemake` parses `--config` itself: it takes no one-letter name, and reads `010` as a number.
For completion in an editor, point it at [config.schema.json](config.schema.json).
"""
WORDS = {
    "integer": "whole number",
    "number": "number",
    "string": "text",
    "object": "settings",
    "boolean": "`true`, `false`",
}


def _accepting_single_values(node: Any) -> Any:
    """Wherever a list may stand, so may one value."""
    if isinstance(node, list):
        return [_accepting_single_values(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _accepting_single_values(value) for key, value in node.items()}
    if node.get("type") != "array":
        return node
    about = {key: node.pop(key) for key in ("title", "description", "default") if key in node}
    return {**about, "anyOf": [node["items"], node, {"type": "null"}]}


def schema() -> str:
    """The JSON Schema of config.yaml, for editors."""
    content = _accepting_single_values(Settings.model_json_schema())
    dataset = content["$defs"]["Dataset"]
    table = dataset["properties"]["tables"]["additionalProperties"]
    table["anyOf"] = [{"$ref": table.pop("$ref")}, *dataset["properties"]["path"]["anyOf"]]
    content["properties"]["defaults"]["$ref"] = "#/$defs/Dataset"
    dataset_or_its_path = [{"$ref": "#/$defs/Dataset"}, {"type": "string"}]
    content["properties"]["datasets"]["additionalProperties"] = {"anyOf": dataset_or_its_path}
    return json.dumps(content, indent=1) + "\n"


def _values(node: dict[str, Any]) -> str:
    if "anyOf" in node:
        forms = (_values(form) for form in node["anyOf"] if form.get("type") != "null")
        return ", ".join(dict.fromkeys(", ".join(forms).split(", ")))
    if "$ref" in node:
        return WORDS["object"]
    if node["type"] == "array":
        items = _values(node["items"])
        return "a list of lists" if items.endswith("list") else f"{items}, or a list"
    if choices := node.get("enum") or ("const" in node and [node["const"]]):
        return ", ".join(f"`{choice}`" for choice in choices)
    return WORDS[node["type"]]


def _rows(model: type[BaseModel], prefix: str = "") -> list[str]:
    rows, sections = [], sections_of(model)
    for name, node in model.model_json_schema()["properties"].items():
        if name in sections and name not in ("datasets", "tables", "tools"):
            rows += _rows(sections[name], f"{prefix}{name}.")
            continue
        default = node.get("default")
        if isinstance(default, list) and default:
            default = default[0] if len(default) == 1 else f"[{', '.join(map(str, default))}]"
        default = json.dumps(default) if isinstance(default, bool) else default
        shown = "" if default in (None, [], {}) else f"`{default}`"
        rows.append(f"| `{prefix}{name}` | {_values(node)} | {shown} | {node['description']} |")
    return rows


def manual() -> str:
    """The content of docs/settings.md."""
    parts = [INTRODUCTION]
    titled: dict[str, type[BaseModel]] = {
        "Top level": Settings,
        "Reading": Reading,
        "Several files": Combining,
        "Subsets": Subsetting,
        "Preparing": Preparing,
        "Analysing": Analysing,
        "Describing": Describing,
        "Figures": Figures,
    }
    for title, model in titled.items():
        rows = _rows(model, "figures." if model is Figures else "")
        table = ["| Setting | Values | Default | Meaning |", "|---|---|---|---|", *rows]
        parts.append("\n".join([f"## {title}", "", model.__doc__ or "", "", *table, ""]))
    return "\n".join(parts)
