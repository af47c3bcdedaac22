"""The content of verdict.json and provenance.json, and the lines that end a run."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from clustory.records.answers import Clusterings
from clustory.records.provenance import Provenance
from clustory.records.verdict import Verdict

PICKED_BY = {
    "recommendation": "recommended",
    "use": "chosen with `use`",
    "edits": "after `split` or `merge`",
}


def verdict_json(verdict: Verdict, clusterings: Clusterings) -> dict[str, Any]:
    """Whether there are groups, and which partition is described."""
    recommendation, selected = clusterings.recommendation, clusterings.selected
    picked_by = "use" if clusterings.used else "recommendation"
    return {
        "verdict": verdict.verdict,
        "p": verdict.p,
        "gap_p": verdict.gap_p,
        "overlap_p": verdict.overlap_p,
        "k": selected.k,
        "partition": selected.name,
        "title": selected.title,
        "picked_by": "edits" if clusterings.edits else picked_by,
        "names": clusterings.names,
        "observations": len(selected.labels),
        "explanation": verdict.explanation,
        "recommendation": recommendation.partition,
        "reason": recommendation.reason,
        "runners_up": dict(recommendation.runners_up),
    }


def provenance_json(provenance: Provenance) -> dict[str, Any]:
    """What the run used."""
    return asdict(provenance) | {
        "chosen": {choice.setting: choice.value for choice in provenance.chosen},
        "chosen_because": {choice.setting: choice.reason for choice in provenance.chosen},
    }


def closing_lines(name: str, folder: Path, has_report: bool) -> str:
    """A finished dataset's lines on the terminal."""
    found = json.loads((folder / "verdict.json").read_text(encoding="utf-8"))
    how = PICKED_BY[found["picked_by"]]
    heading = f"{name}: {found['verdict']}; {how}: {found['partition']}."
    if not has_report:
        return heading
    findings = (folder / "findings.txt").read_text(encoding="utf-8").splitlines()
    return "\n  ".join([heading, *findings, f"Report: {folder / 'report.html'}"])
