"""Write the data for the fit benchmark: python make_fit_data.py SEED FOLDER [ROWS]

FOLDER gets fit_dim2.csv and fit_dim8.csv (ROWS rows each, default 2000): uniform points in the unit cube, a smooth
response plus normal noise of deviation 0.1, six decimals. fit.yaml expects to lie in the same folder.
"""
import argparse
import math
import pathlib
import random


def response(x: list[float]) -> float:
    value = math.sin(2 * math.pi * x[0]) * math.cos(math.pi * x[1]) + math.exp(-20 * math.dist(x[:2], (0.7, 0.3)) ** 2)
    return value + sum(math.sin(3 * a * b) / (j + 1) for j, (a, b) in enumerate(zip(x[2:], x[1:])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("rows", type=int, nargs="?", default=2000)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(args.seed)
    for dim in (2, 8):
        lines = [",".join([f"x{j + 1}" for j in range(dim)] + ["y"])]
        for _ in range(args.rows):
            x = [round(rng.random(), 6) for _ in range(dim)]
            lines.append(",".join(f"{v:.6f}" for v in x + [response(x) + rng.gauss(0, 0.1)]))
        (args.folder / f"fit_dim{dim}.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
