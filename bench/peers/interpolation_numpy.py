"""What plain float64 makes of the `interpolation` study: python interpolation_numpy.py CASE.yaml OUT.csv

Dim 1 on [0, 1]; inv_norm, cond and norm, by numpy's eigvalsh and solve. It is here to be counted, not timed.
"""
import csv
import sys

import numpy as np

import sparse_common as common

RADIAL = {
    "gaussian": lambda r: np.exp(-r * r),
    "laplace": lambda r: np.exp(-r),
    "matern32": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "matern52": lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r),
    "imq": lambda r: (1 + r * r) ** -0.5,
    "cauchy": lambda r: 1 / (1 + r * r),
    "wendland": lambda r: np.maximum(0, 1 - r) ** 4 * (4 * r + 1),
}


def nodes(kind: str, count: int) -> np.ndarray:
    j = np.arange(count)
    if kind == "halton":
        return np.array([int(f"{i:b}"[::-1], 2) / 2 ** i.bit_length() for i in range(1, count + 1)])
    return {"grid": j / count, "closed": j / (count - 1), "chebyshev": (1 - np.cos((2 * j + 1) * np.pi / (2 * count))) / 2}[kind]


def solve(row: common.Row) -> list[float]:
    x, sigma = nodes(row.get("nodes", "grid"), int(row["N"])), float(row["sigma"])
    gram = np.exp(np.outer(x, x) / sigma**2) if row["kernel"] == "expdot" else RADIAL[row["kernel"]](abs(x[:, None] - x) / sigma)
    sizes = abs(np.linalg.eigvalsh(gram))
    values = common.evaluate(row["target"], x=x)
    return [1 / sizes.min(), sizes.max() / sizes.min(), abs(values @ np.linalg.solve(gram, values)) ** 0.5]


def main(case: str, out: str) -> None:
    with open(out, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["inv_norm", "cond", "norm"])
        writer.writerows([f"{value:.11e}" for value in solve(row)] for row in common.read(case)[1])


if __name__ == "__main__":
    main(*sys.argv[1:])
