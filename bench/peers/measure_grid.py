"""Baseline for `study: fit` with `space: measure`: python measure_grid.py CASE.yaml OUT.csv

Centres anywhere, by a grid that is refined round the peaks of the dual function. Lambda 0 goes to
HiGHS (basis kept between rounds). The square loss is solved on the working centres by SciPy's
non-negative least squares, which copes with nearly equal columns, and starts from the previous
lambda's atoms. It stops at a relative gap of 10^-(digits+1), as seen at the peaks it found: no proof.
`terms` counts the peaks that carry weight. Other losses, R and `centers: data` are left empty.
"""
import itertools
import os
import sys

import highspy
import numpy as np
from scipy.ndimage import maximum_filter
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

import sparse_common as common
from sequence_highs import add_columns, build

KERNELS = {"gaussian": lambda s: np.exp(-s), "cauchy": lambda s: 1 / (1 + s), "imq": lambda s: (1 + s) ** -0.5,
           "matern52": lambda s: (1 + np.sqrt(5 * s) + 5 * s / 3) * np.exp(-np.sqrt(5 * s))}


def sample(row: common.Row) -> tuple[np.ndarray, np.ndarray]:
    if "data" in row:
        table = np.genfromtxt(os.path.join(row["folder"], row["data"]), delimiter=",", dtype=str)
        k, table = list(table[0]).index(row["response"]), table[1:].astype(float)
        return np.delete(table, k, 1), table[:, k]
    n = int(row["N"])
    x = np.arange(n) / {"grid": n, "closed": n - 1}[row.get("nodes", "grid")]
    return x[:, None], common.evaluate(row["target"], x=x)


class Grid:
    """Works in units of sigma; reaches 3 sigma beyond the data."""

    def __init__(self, points: np.ndarray, kernel: str) -> None:
        self.points, self.kernel, dim = points, KERNELS[kernel], points.shape[1]
        self.step = 0.05 if dim == 1 else 0.15
        axes = [np.arange(a - 3, b + 3, self.step) for a, b in zip(points.min(0), points.max(0))]
        self.shape = [len(axis) for axis in axes]
        self.centres = np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, dim)
        self.matrix = self.columns(self.centres)
        self.stencil = np.array(list(itertools.product((-1, 0, 1), repeat=dim)), float)
        pairs = list(itertools.combinations_with_replacement(range(dim), 2))
        self.fit = np.linalg.pinv(np.column_stack([np.ones(3 ** dim), self.stencil] + [
            self.stencil[:, a] * self.stencil[:, b] for a, b in pairs]))
        self.pairs = np.array(pairs).T

    def columns(self, centres: np.ndarray) -> np.ndarray:
        return self.kernel(cdist(self.points, centres, "sqeuclidean"))

    def peaks(self, dual: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Grid maxima near or above the level, moved to the top of parabolas on shrinking stencils."""
        size = abs(dual @ self.matrix).reshape(self.shape)
        z = self.centres[((size == maximum_filter(size, 3)) & (size > 0.9 * min(level, size.max()))).ravel()]
        k, dim = z.shape
        for h in self.step * np.array([0.5, 0.05, 0.005]):
            near = abs(dual @ self.columns((z[:, None] + h * self.stencil).reshape(-1, dim))).reshape(k, -1)
            model, bend = near @ self.fit.T, np.zeros((k, dim, dim))
            bend[:, self.pairs[0], self.pairs[1]] = model[:, dim + 1:]
            w, q = np.linalg.eigh(bend + bend.transpose(0, 2, 1))
            move = h * np.einsum("kab,kb,kcb,kc->ka", q, 1 / (abs(w) + 1e-300), q, model[:, 1:dim + 1])
            z = z + move / np.maximum(1, abs(move).max(1, keepdims=True) / self.step)
        return z, dual @ self.columns(z)


def count(centres: np.ndarray, weights: np.ndarray, peaks: np.ndarray) -> int:
    return len(set(cdist(centres[weights > 1e-6 * weights.sum()], peaks).argmin(1)))


def interpolate(grid: Grid, y: np.ndarray, tol: float) -> dict[str, float]:
    model, centres, fresh, result = build(y), grid.centres[:0], grid.centres, {}
    for _ in range(30):
        block = grid.columns(fresh)
        add_columns(model, np.hstack([block, -block]), 1.0)
        centres = np.vstack([centres, fresh, fresh])
        model.run()
        if model.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            break
        solution, norm = model.getSolution(), model.getObjectiveValue()
        peaks, g = grid.peaks(np.array(solution.row_dual), 1)
        gap, fresh = 1 - 1 / abs(g).max(), peaks[abs(g) > 1]
        result = {"objective": norm, "norm": norm, "gap": gap, "terms": count(centres, np.array(solution.col_value), peaks)}
        if gap < tol:
            break
    return result


def lasso(grid: Grid, y: np.ndarray, lam: float, tol: float, centres: np.ndarray, signs: np.ndarray) -> tuple[dict[str, float], np.ndarray, np.ndarray]:
    """The dual is the point of a polyhedron nearest to y, which one non-negative least squares gives."""
    weights, unit = np.zeros(0), np.linalg.norm(y)
    residual, target = y, np.append(np.zeros(len(y)), 1)
    for _ in range(60):
        if len(centres):
            block = grid.columns(centres) * signs
            lifted = np.vstack([block, (y @ block - lam) / unit])
            weights = nnls(lifted, target, maxiter=100 * len(centres))[0]
            weights *= unit / (1 - lifted[-1] @ weights)
            residual = y - block @ weights
            centres, signs, weights = centres[weights > 0], signs[weights > 0], weights[weights > 0]
        peaks, g = grid.peaks(residual, lam)
        square, scale = residual @ residual / 2, lam / max(lam, abs(g).max())
        objective = square + lam * weights.sum()
        gap = 1 - (scale * y @ residual - scale ** 2 * square) / objective
        result = {"objective": objective, "norm": weights.sum(), "gap": gap, "terms": count(centres, weights, peaks)}
        if gap < tol:
            break
        centres, signs = np.vstack([centres, peaks[abs(g) > lam]]), np.append(signs, np.sign(g[abs(g) > lam]))
    return result, centres, signs


def main(case: str, out: str) -> None:
    swept, rows = common.read(case)
    groups = {}
    for row in rows:
        if "R" not in row and row.get("centers") != "data" and row.get("loss", "square") == "square":
            groups.setdefault(tuple(row[k] for k in swept if k != "lambda"), []).append(row)
    for group in groups.values():
        points, y = sample(group[0])
        grid = Grid(points / float(group[0]["sigma"]), group[0]["kernel"])
        centres, signs = grid.centres[:0], np.zeros(0)
        for row in sorted(group, key=lambda row: -float(row["lambda"])):
            lam, tol = float(row["lambda"]), 0.1 ** (int(row.get("digits", 5)) + 1)
            if lam:
                result, centres, signs = lasso(grid, y, lam, tol, centres, signs)
            row.update(result if lam else interpolate(grid, y, tol))
    common.write(out, swept, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
