"""What each rule earns: the accuracy on labelled tables with one switched off at a time."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.accuracy import run_blind, show_frame
from benchmarks.labelled import Labelled
from clustory.analysis.partitions import levels, recommend, scores, sweeps
from clustory.library.lazy import STAGES


@dataclass(frozen=True)
class Switch:
    """A rule, and the patch that turns it off."""

    rule: str
    stage: str  # the first whose record it changes
    off: AbstractContextManager[Any]


def _without_sweep(name: str) -> AbstractContextManager[Any]:
    kept = {key: each for key, each in sweeps.LEIDEN_SWEEPS.items() if key != name}
    return patch.object(sweeps, "LEIDEN_SWEEPS", kept)


SWITCHES = [
    Switch("Nothing", "candidates", nullcontext()),
    *(
        Switch(f"The score's {name}", "candidates", patch.dict(scores.WEIGHTS, {name: 0}))
        for name in scores.WEIGHTS
    ),
    *(Switch(name, "candidates", _without_sweep(name)) for name in list(sweeps.LEIDEN_SWEEPS)[1:]),
    Switch("The tight sets", "candidates", patch.object(sweeps, "tight_sets", lambda _: [])),
    Switch("Voting", "candidates", patch.object(recommend, "VOTE_WIDTH", 1e-6)),
    Switch("The vote on each row", "candidates", patch.object(recommend, "VOTING_ROUNDS", 0)),
    Switch("Few slices", "candidates", patch.object(recommend, "FEW_SLICES", np.inf)),
    Switch("The mixtures' bonus", "candidates", patch.object(levels, "MIXTURE_BONUS", 0)),
]


def switch_each_off(tables: Iterable[Labelled], seed: int = 0) -> None:
    """Print, for each family of tables and each rule, the means without that rule."""
    rows = defaultdict(list)
    for labelled in tables:
        run, classes = run_blind(labelled, seed)
        analysis = run._analysis
        truth, _ = classes[analysis.prepared.ids], analysis.candidates
        usual = dict(vars(analysis))
        for switch in SWITCHES:
            for stage in dropwhile(switch.stage.__ne__, STAGES):
                vars(analysis).pop(stage, None)
            with switch.off:
                found, grade = analysis.candidates, analysis.verdict.verdict
            vars(analysis).update(usual)
            fits = {key: adjusted_rand_score(truth, p.labels) for key, p in found.levels.items()}
            own = adjusted_rand_score(truth, found.recommended.labels)
            rows[labelled.family if classes.any() else "one population"].append(
                {
                    "Without": switch.rule,
                    "Recommended": own,
                    "Best of three": max(own, fits["coarse"], fits["fine"]),
                    "Best level": max(fits.values()),
                    "k": found.recommended.k,
                    "Groups seen": grade in ("distinct groups", "overlapping groups"),
                }
            )
    for family, found_rows in rows.items():
        print(f"\n{family}: {len(found_rows) // len(SWITCHES)} tables")
        show_frame(pd.DataFrame(found_rows).groupby("Without", sort=False).mean().reset_index())
