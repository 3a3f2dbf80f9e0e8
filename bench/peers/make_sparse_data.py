"""Write the data for the sparse benchmarks: python make_sparse_data.py SEED FOLDER

The sweeps sequence-lp.yaml, sequence-path.yaml and measure.yaml expect to lie in the same folder.
"""
import pathlib
import sys

import numpy as np


def main(seed: str, folder: str | pathlib.Path) -> None:
    rng = np.random.default_rng(int(seed))
    folder = pathlib.Path(folder)
    folder.mkdir(parents=True, exist_ok=True)

    def save(name: str, array: np.ndarray, digits: int, header: str = "") -> None:
        np.savetxt(folder / name, array, fmt=f"%.{digits}f", delimiter=",", header=header, comments="")

    # Basis pursuit: values in general position, so the solution has one term per row.
    save("lp-matrix.csv", rng.normal(size=(300, 3000)), 3)
    save("lp-values.csv", rng.normal(size=300), 3)

    # Lasso: neighbouring columns have correlation 0.6; 100 of them and noise make the values.
    matrix = rng.normal(size=(800, 4000))
    for j in range(1, matrix.shape[1]):
        matrix[:, j] = 0.6 * matrix[:, j - 1] + 0.8 * matrix[:, j]
    matrix = matrix.round(3)
    save("path-matrix.csv", matrix, 3)
    save("path-values.csv", matrix[:, rng.choice(4000, 100, replace=False)] @ rng.normal(size=100)
         + 3 * rng.normal(size=800), 3)

    # Measure: a noisy curve with a jump, and a noisy surface.
    x = np.sort(rng.uniform(size=300))
    curve = np.sin(9 * x) + (x > 0.6) + 0.1 * rng.normal(size=300)
    save("measure-dim1.csv", np.c_[x, curve], 5, "x,y")
    u, v = rng.uniform(size=(2, 300))
    surface = np.sin(5 * u) * np.cos(4 * v) + 0.1 * rng.normal(size=300)
    save("measure-dim2.csv", np.c_[u, v, surface], 5, "x1,x2,y")


if __name__ == "__main__":
    main(*sys.argv[1:])
