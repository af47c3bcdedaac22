"""One small matrix and one small survey, and the means to lay them out as files."""

import numpy as np
import pandas as pd

RNG = np.random.default_rng(0)
SAMPLES = ["liver_a", "liver_b", "liver_c", "brain_a", "brain_b", "brain_c"]
GROUPS = [name[:5] for name in SAMPLES]
N = 60
NAMES = [f"f{i}x" for i in range(N)]
# Features by samples.
VALUES = (RNG.lognormal(9, 1.5, (N, 1)) * RNG.lognormal(0, 0.2, (N, 6))).round()
SMALL = RNG.integers(2, 40, N)
RATINGS = RNG.integers(1, 6, (30, 5))


def block(pattern="{}", values=VALUES):
    return {pattern.format(name): column for name, column in zip(SAMPLES, values.T, strict=True)}


def text(columns, separator="\t", above="", below_header=(), end=()):
    header, body = pd.DataFrame(columns).to_csv(sep=separator, index=False).split("\n", 1)

    def lines(rows):
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)

    return f"{above}{header}\n{lines(below_header)}{body}{lines(end)}"


def long(observation, variable, value, **more):
    pairs = pd.MultiIndex.from_product([NAMES, SAMPLES]).to_frame(False, [variable, observation])
    return pairs.assign(**{value: VALUES.ravel()}, **more)
