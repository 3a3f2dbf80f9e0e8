"""The Python baseline for `study: fit`, `space: hilbert`, square loss, in float64.

    python fit_numpy.py CASE.yaml OUT.csv            one eigh per sigma, closed-form leave-one-out for every lambda
    python fit_numpy.py CASE.yaml OUT.csv --sklearn  GridSearchCV(KernelRidge), 5 consecutive folds, gaussian only;
                                                     writes cv_rmse (root of the mean of the folds' mean squares)

Needs numpy, scipy, PyYAML (and scikit-learn). No digit is verified. CPU seconds after imports go to stderr.
"""
import argparse
import csv
import itertools
import pathlib
import re
import sys
import time
from collections.abc import Callable, Iterable

import numpy as np
import yaml
from scipy.spatial.distance import cdist


def expand(value: str | list[str]) -> list[str]:
    if isinstance(value, list):
        return value
    match = re.fullmatch(r"(linspace|geomspace)\((.+),(.+),(.+)\)", value)
    if not match:
        return [value]
    return [repr(float(v)) for v in getattr(np, match[1])(float(match[2]), float(match[3]), int(match[4]))]


def load(path: pathlib.Path, response: str, inputs: list[str] | None) -> tuple[np.ndarray, np.ndarray]:
    with open(path, newline="") as file:
        table = list(csv.DictReader(file))
    inputs = inputs or [name for name in table[0] if name != response]
    return (np.array([[float(row[name]) for name in inputs] for row in table]),
            np.array([float(row[response]) for row in table]))


def gram(kernel: str, d2: np.ndarray, sigma: float) -> np.ndarray:
    if kernel == "gaussian":
        return np.exp(d2 * (-1 / sigma**2))
    if kernel == "laplace":
        return np.exp(np.sqrt(d2) / -sigma)
    if kernel == "matern32":
        s = np.sqrt(d2 * (3 / sigma**2))
        return (1 + s) * np.exp(-s)
    if kernel == "matern52":
        s = np.sqrt(d2 * (5 / sigma**2))
        return (1 + s + s * s / 3) * np.exp(-s)
    raise SystemExit(f"kernel {kernel} is not covered")


def by_eigh(x: np.ndarray, y: np.ndarray, kernel: str, sigmas: np.ndarray, lambdas: np.ndarray) -> Iterable[np.ndarray]:
    d2 = cdist(x, x, "sqeuclidean")
    for sigma in sigmas:
        w, q = np.linalg.eigh(gram(kernel, d2, sigma))
        w = np.maximum(w, 0)
        z = q.T @ y
        inverse = 1 / (w[:, None] + lambdas)
        spectral = z[:, None] * inverse
        c = q @ spectral
        loo = c / (np.square(q, out=q) @ inverse)
        yield np.column_stack([lambdas * (z @ spectral) / 2, np.sqrt(w @ spectral**2),
                               lambdas * np.sqrt(np.mean(c**2, axis=0)), np.sqrt(np.mean(loo**2, axis=0))])


def by_grid_search(x: np.ndarray, y: np.ndarray, kernel: str, sigmas: np.ndarray, lambdas: np.ndarray) -> np.ndarray:
    if kernel != "gaussian":
        raise SystemExit("--sklearn covers the gaussian kernel only")
    grid = {"alpha": list(lambdas), "gamma": [1 / s**2 for s in sigmas]}
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid, cv=5, scoring="neg_mean_squared_error", refit=False)
    mse = -search.fit(x, y).cv_results_["mean_test_score"].reshape(len(lambdas), len(sigmas))
    return np.sqrt(mse.T)[:, :, None]


def run(path: pathlib.Path, out: str, method: Callable[[np.ndarray, np.ndarray, str, np.ndarray, np.ndarray], Iterable[np.ndarray]], columns: list[str]) -> None:
    case = yaml.load(path.read_text(), Loader=yaml.BaseLoader)
    if "lambda" not in case or case.get("loss", "square") != "square" or case.get("space", "hilbert") != "hilbert":
        raise SystemExit("only space hilbert with square loss and lambda is covered")
    inputs = case.pop("inputs", None)
    axes = {key: expand(value) for key, value in case.items()}
    swept = [key for key in case if axes[key] != [case[key]]]
    sigmas, lambdas = (np.array(axes[key], dtype=float) for key in ("sigma", "lambda"))
    results = {}
    for data, response, kernel in itertools.product(axes["data"], axes["response"], axes["kernel"]):
        x, y = load(path.parent / data, response, inputs)
        for sigma, rows in zip(axes["sigma"], method(x, y, kernel, sigmas, lambdas)):
            results.update({(data, response, kernel, sigma, lam): row for lam, row in zip(axes["lambda"], rows)})
    with open(out, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(swept + columns)
        for values in itertools.product(*axes.values()):
            job = dict(zip(axes, values))
            row = results[tuple(job[key] for key in ("data", "response", "kernel", "sigma", "lambda"))]
            writer.writerow([job[key] for key in swept] + [f"{v:.11e}" for v in row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", type=pathlib.Path)
    parser.add_argument("out")
    parser.add_argument("--sklearn", action="store_true")
    args = parser.parse_args()
    if args.sklearn:
        from sklearn.kernel_ridge import KernelRidge
        from sklearn.model_selection import GridSearchCV
    start = time.process_time()
    if args.sklearn:
        run(args.case, args.out, by_grid_search, ["cv_rmse"])
    else:
        run(args.case, args.out, by_eigh, ["objective", "norm", "train_rmse", "loo_rmse"])
    print(f"cpu_seconds {time.process_time() - start:.2f}", file=sys.stderr)
