"""Baseline for the linear programs of `study: sequence`: python sequence_highs.py CASE.yaml OUT.csv

HiGHS dual simplex, presolve off (it finds nothing in a dense matrix), the basis kept from one lambda
to the next. Solves p = 1 with lambda 0, or with the absolute, epsilon or hinge loss.
"""
import sys

import highspy
import numpy as np

import sparse_common as common


def add_columns(model: highspy.Highs, block: np.ndarray, cost: float) -> None:
    n, m = block.shape
    model.addCols(m, np.full(m, cost), np.zeros(m), np.full(m, np.inf), n * m, np.arange(m, dtype=np.int32) * n,
                  np.tile(np.arange(n, dtype=np.int32), m), block.T.ravel())


def build(y: np.ndarray, loss: str = "equal", eps: float = 0.0) -> highspy.Highs:
    """A model with its rows and slack columns; the signed columns are added after these."""
    model, n = highspy.Highs(), len(y)
    for key, value in {"output_flag": False, "presolve": "off", "solver": "simplex", "threads": 1,
                       "primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9,
                       "small_matrix_value": 1e-12}.items():
        model.setOptionValue(key, value)
    low, high = (np.where(y > 0, y, -np.inf), np.where(y < 0, y, np.inf)) if loss == "hinge" else (y - eps, y + eps)
    model.addRows(n, low, high, 0, np.zeros(n, np.int32), np.zeros(0, np.int32), np.zeros(0))
    if loss != "equal":
        for i in range(2 * n):
            model.addCol(1.0, 0.0, np.inf, 1, np.array([i % n], np.int32), np.array([1.0 if i < n else -1.0]))
    return model


def main(case: str, out: str) -> None:
    swept, rows = common.read(case)
    matrix, y = common.system(rows[0])
    m, models = matrix.shape[1], {}
    for row in sorted(rows, key=lambda row: -float(row.get("lambda", 0))):
        lam = float(row.get("lambda", 0))
        loss = row.get("loss", "square") if lam else "equal"
        if float(row.get("p", 1)) != 1 or loss in ("square", "logistic"):
            continue
        key = loss, float(row["epsilon"]) if loss == "epsilon" else 0.0
        if key not in models:
            models[key] = build(y, *key)
            add_columns(models[key], np.hstack([matrix, -matrix]), 1.0)
        model = models[key]
        first = model.getNumCol() - 2 * m
        model.changeColsCost(2 * m, np.arange(first, first + 2 * m, dtype=np.int32), np.full(2 * m, lam or 1.0))
        model.run()
        if model.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            x = np.array(model.getSolution().col_value[first:])
            row.update(objective=model.getObjectiveValue(), norm=x.sum(), terms=int((x > 1e-9 * x.sum()).sum()))
    common.write(out, swept, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
