"""The model card: what a folder says of itself."""

from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

from tabscribe.models.folder import ModelFolder

_MAX_FIELDS = 60
_DATA_SETS = {
    "e2e": ("the E2E data set (Novikova, Dušek and Rieser 2017)", "CC BY-SA 4.0"),
    "rotowire": ("RotoWire (Wiseman, Shieber and Rush 2017)", "none stated by its makers"),
    "wikibio": ("WikiBio (Lebret, Grangier and Auli 2016)", "CC BY-SA 3.0"),
    "webnlg": ("WebNLG (Gardent et al. 2017)", "CC BY-NC-SA 4.0"),
}


def model_card(name: str, folder: ModelFolder, scores: Mapping[str, tuple[float, str]], limits: Sequence[str]) -> str:
    """Markdown. `scores` maps each measure to its value and how it was taken."""
    run: dict[str, Any] = folder.training
    credit, licence = _DATA_SETS.get(run["dataset"], ("the trainer's own data", "that of the data's owner"))
    fields = list(folder.schema.fields.items())
    lines = [
        f"# {_escape(name)}",
        "",
        f"A Tabscribe model of the `{run['recipe']}` recipe, with {run['parameters']:,} parameters. It trained for "
        f"{run['steps']:,} steps in {run['seconds']:,} seconds, on PyTorch {metadata.version('torch')}. "
        "`config.json` holds every setting.",
        "",
        "## Data and licence",
        "",
        f"{run['texts']:,} texts for {run['tables']:,} tables from {_escape(run['data'])}: {credit}. "
        f"Licence: {licence}. The model holds words and values from that data, so share it on the same terms.",
    ]
    if fields:
        lines += ["", "| Field | Kind | Mentioned | Required |", "| --- | --- | --- | --- |"]
        lines += [
            f"| {_escape(field)} | {spec.kind} | {spec.mention_rate:.0%} | {'yes' if spec.required else 'no'} |"
            for field, spec in fields[:_MAX_FIELDS]
        ]
        lines += ["", "`schema.json` lists the other fields."] * (len(fields) > _MAX_FIELDS)
    lines += ["", "## Scores", ""]
    if scores:
        lines += ["| Measure | Held-out score | Method |", "| --- | --- | --- |"]
        lines += [f"| {name} | {value:.2f} | {_escape(method)} |" for name, (value, method) in scores.items()]
    else:
        lines += ["No held-out texts were scored."]
    lines += ["", "## Limits", "", "- It knows only the fields, the language and the style of its training data."]
    return "\n".join([*lines, *(f"- {limit}" for limit in limits), ""])


def _escape(text: str) -> str:
    """Keep a user's text from being read as Markdown or HTML."""
    return "".join(f"\\{char}" if char in "\\`*[]<>|#!" else char for char in " ".join(text.split()))
