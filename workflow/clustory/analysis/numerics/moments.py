"""Each column's least value, greatest value, mean and population variance, as four rows.

They take one pass. Deviations are from a column's first value, so an offset costs no accuracy.
"""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints


@kernel
def of_dense(block: Floats) -> Floats:
    """From an array in row order."""
    height, width = block.shape
    first, low, high = block[0], block[0].copy(), block[0].copy()
    total, squares, summary = np.zeros(width), np.zeros(width), np.empty((4, width))
    for row in range(height):
        values = block[row]
        for j in range(width):
            low[j] = values[j] if values[j] < low[j] else low[j]
            high[j] = values[j] if values[j] > high[j] else high[j]
        for j in range(width):
            deviation = np.float64(values[j]) - np.float64(first[j])
            total[j] += deviation
            squares[j] += deviation * deviation
    for j in range(width):
        summary[0, j], summary[1, j], summary[2, j] = low[j], high[j], first[j] + total[j] / height
        summary[3, j] = max(squares[j] - total[j] ** 2 / height, 0.0) / height
    return summary


@kernel
def of_sparse(data: Floats, indices: Ints, height: int, width: int) -> Floats:
    """From a CSR matrix's values and their columns."""
    tallies, summary = np.zeros((width, 6)), np.empty((4, width))
    for i in range(len(data)):
        value, tally = np.float64(data[i]), tallies[np.uintp(indices[i])]
        if tally[0] == 0:
            tally[1] = tally[2] = tally[3] = value
        tally[0] += 1
        tally[2], tally[3] = min(tally[2], value), max(tally[3], value)
        tally[4] += value - tally[1]
        tally[5] += (value - tally[1]) ** 2
    for column in range(width):
        count, first, low, high, total, squares = tallies[column]
        zeros, stored = height - count, max(count, 1.0)
        between = (first + total / stored) ** 2 * count * zeros / height
        summary[0, column] = min(low, 0.0) if zeros else low
        summary[1, column] = max(high, 0.0) if zeros else high
        summary[2, column] = (first * count + total) / height
        summary[3, column] = (max(squares - total**2 / stored, 0.0) + between) / height
    return summary
