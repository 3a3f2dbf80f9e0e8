"""Reading sweeps and writing rows, for the three sparse baselines. Everything is float64."""
import csv
import itertools
import os
import re

import numpy as np
import yaml

Row = dict[str, str | float | list[str]]

NAMES = {name: getattr(np, name) for name in "abs sqrt exp log sin cos tanh sign pi".split()}
TERMS = 10000  # an infinite functional is cut off here


def evaluate(text: str, **variables: np.ndarray) -> np.ndarray:
    """For trusted files only: the expression goes to eval."""
    with np.errstate(all="ignore"):
        return eval(text.replace("^", "**"), {"__builtins__": {}, **NAMES}, variables)


def read(path: str) -> tuple[list[str], list[Row]]:
    """The swept keys, and one dict of strings per combination."""
    with open(path) as f:
        case = yaml.load(f, yaml.BaseLoader)
    for key, value in case.items():
        match = isinstance(value, str) and re.fullmatch(r"(linspace|geomspace)\((.*),(.*),(.*)\)", value)
        if match:
            case[key] = [f"{v:.15g}" for v in getattr(np, match[1])(float(match[2]), float(match[3]), int(match[4]))]
    swept = [k for k, v in case.items() if isinstance(v, list) and k not in ("functionals", "values")]
    case["folder"] = os.path.dirname(path)
    return swept, [{**case, **dict(zip(swept, combo))} for combo in itertools.product(*(case[k] for k in swept))]


def system(row: Row) -> tuple[np.ndarray, np.ndarray]:
    functionals, values = row["functionals"], row["values"]
    if isinstance(functionals, list):
        matrix = np.array([evaluate(text, j=np.arange(1.0, TERMS + 1)) for text in functionals])
    else:
        matrix = np.loadtxt(os.path.join(row["folder"], functionals), delimiter=",", ndmin=2)
    if not isinstance(values, list):
        values = np.loadtxt(os.path.join(row["folder"], values), delimiter=",")
    return matrix, np.array(values, float).ravel()


def write(path: str, swept: list[str], rows: list[Row]) -> None:
    """A row the baseline cannot solve keeps its result cells empty."""
    with open(path, "w", newline="") as f:
        out = csv.DictWriter(f, swept + ["objective", "norm", "terms", "gap"], extrasaction="ignore", lineterminator="\n")
        out.writeheader()
        out.writerows({k: f"{v:.11e}" if isinstance(v, float) else v for k, v in row.items()} for row in rows)
