"""Baseline for square-loss paths in `study: sequence`: python sequence_sklearn.py CASE.yaml OUT.csv [lars|cd]

`lars` (the default, and the faster on sequence-path.yaml) reads each lambda off scikit-learn's lars_path;
any row whose relative duality gap is above 1e-8 is finished by coordinate descent. `cd` uses lasso_path alone.
"""
import sys

import numpy as np
from sklearn.linear_model import lars_path, lasso_path

import sparse_common as common

GAP = 1e-8


def assess(matrix: np.ndarray, y: np.ndarray, lams: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    residual = y[:, None] - matrix @ x
    square = (residual ** 2).sum(0) / 2
    objective = square + lams * abs(x).sum(0)
    scale = lams / np.maximum(lams, abs(matrix.T @ residual).max(0))
    return objective, 1 - (scale * (y @ residual) - scale ** 2 * square) / objective


def main(case: str, out: str, method: str = "lars") -> None:
    swept, rows = common.read(case)
    matrix, y = common.system(rows[0])
    todo = [row for row in rows if row.get("loss", "square") == "square" and float(row.get("lambda", 0)) > 0]
    todo.sort(key=lambda row: -float(row["lambda"]))
    if todo:
        matrix, n, lams = np.asfortranarray(matrix), len(y), np.array([float(row["lambda"]) for row in todo])
        x = np.zeros((matrix.shape[1], len(lams)))
        if method == "lars":
            # lars_path stops within an absolute tolerance of alpha_min, hence the margin
            knots, _, path = lars_path(matrix, y, method="lasso", alpha_min=0.99 * lams[-1] / n, max_iter=100 * n)
            place = np.interp(-lams / n, -knots, np.arange(len(knots)))
            left = place.astype(int)
            x = path[:, left] * (1 - place + left) + path[:, np.minimum(left + 1, len(knots) - 1)] * (place - left)
        for k in np.flatnonzero(assess(matrix, y, lams, x)[1] > GAP):
            start = x[:, k if method == "lars" else max(k - 1, 0)].copy()
            size = assess(matrix, y, lams[k], start[:, None])[0][0]
            x[:, k] = lasso_path(matrix, y, alphas=[lams[k] / n], coef_init=start, precompute=False, copy_X=False,
                                 check_input=False, tol=0.9 * GAP * size / (y @ y), max_iter=100000)[1][:, 0]
        for row, column, objective, gap in zip(todo, x.T, *assess(matrix, y, lams, x)):
            row.update(objective=objective, norm=abs(column).sum(), terms=np.count_nonzero(column), gap=gap)
    common.write(out, swept, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
