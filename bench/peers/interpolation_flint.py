"""The `interpolation` study in dimension 1 with python-flint, to 8 digits.

usage: interpolation_flint.py CASE.yaml OUT.csv

Midpoint LU solves in arb_mat. The precision doubles on a single right-hand side until it
exceeds log2(cond), and is then trimmed to log2(cond) + 96 bits. Kernel values on equispaced
nodes are tabulated by offset. Rows that differ only in the target share all matrix work.
Kinks are taken from abs(x - c). The quadrature is a fixed Gauss rule between nodes, so error_l2
has fewer than 8 digits for fractional powers, for wendland, and for sigma far below the spacing.
"""
import csv, itertools, math, re, sys
from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np
import yaml
from flint import arb, arb_mat, ctx, fmpq
from scipy.optimize import minimize_scalar

Point = tuple[int, float]

GAUSS = 10  # quadrature points per piece
SCAN = 3    # samples of the power and Lebesgue functions per piece
COLUMNS = ["inv_norm", "power", "lebesgue", "error_l2", "error_sup"]


def number(text: str) -> arb:
    q = Fraction(text)
    return arb(fmpq(q.numerator, q.denominator))


def compile_target(text: str) -> Callable[[arb], arb]:
    code = compile(re.sub(r"(?<![\w.])\d+\.?\d*(e-?\d+)?", r"number('\g<0>')", text).replace("^", "**"), "target", "eval")
    env = {name: getattr(arb, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tanh")}
    return lambda x: eval(code, {**env, "abs": lambda v: abs(v.mid()), "number": number, "pi": arb.pi(), "x": x}).mid()


def make_kernel(name: str, sigma: str) -> Callable[[arb, arb], arb]:
    w, s3, s5 = 1 / number(sigma), arb(3).sqrt(), arb(5).sqrt()
    if name == "expdot":
        return lambda x, y: (x * y * w * w).exp().mid()
    phi = {"gaussian": lambda r: (-r * r).exp(), "laplace": lambda r: (-r).exp(),
           "matern32": lambda r: (1 + s3 * r) * (-s3 * r).exp(),
           "matern52": lambda r: (1 + s5 * r + 5 * r * r / 3) * (-s5 * r).exp(),
           "imq": lambda r: (1 + r * r).rsqrt(), "cauchy": lambda r: 1 / (1 + r * r),
           "wendland": lambda r: arb(0) if r.mid() >= 1 else (1 - r) ** 4 * (4 * r + 1)}[name]
    return lambda x, y: phi(abs(x - y) * w).mid()


class Problem:
    """A point is (i, u): the fraction u of the way across piece i."""

    def __init__(self, kernel: str, sigma: str, kind: str, N: int) -> None:
        self.K, self.N, self.table = make_kernel(kernel, sigma), N, {}
        self.toeplitz = kind in ("grid", "closed") and kernel != "expdot"
        if kind == "chebyshev":
            self.x = [((1 - (arb.pi() * (2 * j + 1) / (2 * N)).cos()) / 2).mid() for j in range(N)]
        elif kind == "halton":
            self.x = [arb(v) for v in sorted(int(f"{i:b}"[::-1], 2) / 2 ** i.bit_length() for i in range(1, N + 1))]
        else:
            self.x = [(arb(j) / (N if kind == "grid" else N - 1)).mid() for j in range(N)]
        self.edges = [arb(0)] * (self.x[0] != 0) + self.x + [arb(1)] * (self.x[-1] != 1)
        self.pieces = len(self.edges) - 1
        self.A = arb_mat([self.row(j, 0.0) for j in range(N)] if self.toeplitz else
                         [[self.K(a, b) for b in self.x] for a in self.x])

    def point(self, i: int, u: float) -> arb:
        return (self.edges[i] + (self.edges[i + 1] - self.edges[i]) * u).mid()

    def row(self, i: int, u: float, shared: bool = True) -> list[arb]:
        N = self.N
        if not (self.toeplitz and shared):
            x = self.point(i, u)
            return [self.K(x, y) for y in self.x]
        if u not in self.table:
            x = self.point(0, u)
            self.table[u] = [self.K(x, d * self.x[1]) for d in range(1 - N, N)]
        return self.table[u][N - 1 - i:2 * N - 1 - i]

    def solve(self, columns: list[list[arb]]) -> list[list[arb]]:
        return self.A.solve(arb_mat(columns).transpose(), algorithm="approx").transpose().tolist()

    def geometry(self, points: list[Point], shared: bool = True, extra: Iterable[list[arb]] = ()) -> tuple[list[arb], list[arb], list[list[arb]]]:
        rows = [self.row(i, u, shared) for i, u in points]
        sol = self.solve(rows + list(extra))
        xs = [self.point(i, u) for i, u in points]
        return ([(self.K(x, x) - sum(a * b for a, b in zip(r, s))).mid() for x, r, s in zip(xs, rows, sol)],
                [sum(abs(v) for v in s).mid() for s in sol[:len(rows)]], sol[len(rows):])


def peak(points: list[Point], values: list[arb], fn: Callable[[int, float], arb], pieces: int) -> arb:
    """Refines the local maxima of a scan that come near its largest sample."""
    scale, best = max(values), 1.0
    v, t = [float(a / scale) for a in values], [i + u for i, u in points]

    def g(s: float) -> float:
        i = min(int(s), pieces - 1)
        return -float(fn(i, float(s - i)) / scale)

    for k in sorted((k for k in range(len(v)) if v[k] > 0.7 and v[k] >= max(v[max(k - 1, 0):k + 2])), key=lambda k: -v[k])[:6]:
        lo, hi = t[max(k - 1, 0)], t[min(k + 1, len(v) - 1)]
        if k in (0, len(v) - 1) and v[k] > 1.5 * v[k - 1 if k else 1] and points[k][1] in (0, 1):
            continue  # still climbing steeply at the end of the domain
        r = minimize_scalar(lambda s: g(lo + s), bounds=(0, hi - lo), method="bounded", options=dict(xatol=2e-6))
        best = max(best, -r.fun)
    return scale * best


def run(kernel: str, sigma: str, kind: str, N: int, texts: list[str]) -> dict[str | None, list[arb]]:
    ctx.prec = 128
    while True:
        try:
            p = Problem(kernel, sigma, kind, N)
            size = max(abs(v) for v in p.solve([[arb((-1) ** j) * (1 + j / N) for j in range(N)]])[0])
            bits = float((size * N * p.A[N - 1, N - 1]).log()) / math.log(2)
            if bits < ctx.prec - 32:
                break
        except ZeroDivisionError:
            pass
        ctx.prec *= 2
    ctx.prec = int(max(bits, 0)) + 96
    p, targets = Problem(kernel, sigma, kind, N), [compile_target(t) for t in texts]
    scan = [(i, (j + 0.5) / SCAN) for i in range(p.pieces) for j in range(SCAN)]
    scan = [(0, 0.0)] + scan + [(p.pieces - 1, 1.0)]
    eye = [[int(i == j) for j in range(N)] for i in range(N)]
    p2, leb, rest = p.geometry(scan, extra=eye + [[f(x) for x in p.x] for f in targets])
    scale = max(rest[j][j] for j in range(N))
    inverse = np.array([[float(v / scale) for v in r] for r in rest[:N]])
    cell = [scale * float(np.linalg.eigvalsh(inverse)[-1]),
            peak(scan, p2, lambda i, u: p.geometry([(i, u)], False)[0][0], p.pieces).sqrt(),
            peak(scan, leb, lambda i, u: p.geometry([(i, u)], False)[1][0], p.pieces)]
    g, gw = np.polynomial.legendre.leggauss(GAUSS)
    unit = list(zip(((g + 1) / 2).tolist(), (gw / 2).tolist()))
    edges, out = [float(e) for e in p.edges], {None: cell}
    for text, f, c in zip(texts, targets, rest[N:]):
        c = arb_mat([c]).transpose()
        kinks = [float(eval(k)) for k in re.findall(r"abs\(x *- *([\d./]+)\)", text)]
        quad = []
        for i in range(p.pieces):
            h = edges[i + 1] - edges[i]
            cuts = sorted({0.0, 1.0} | {(k - edges[i]) / h for k in kinks if edges[i] < k < edges[i + 1]})
            for a, b in zip(cuts, cuts[1:]):
                quad += [(i, a, 0.0)] + [(i, a + (b - a) * u, w * h * (b - a)) for u, w in unit]
        quad.append((p.pieces - 1, 1.0, 0.0))
        points = [q[:2] for q in quad]
        fitted = (arb_mat([p.row(i, u) for i, u in points]) * c).entries()
        err = [abs((f(p.point(i, u)) - v).mid()) for (i, u), v in zip(points, fitted)]
        sup = peak(points, err, lambda i, u: abs((f(p.point(i, u)) - (arb_mat([p.row(i, u, False)]) * c)[0, 0]).mid()), p.pieces)
        out[text] = cell + [sum(e * e * q[2] for e, q in zip(err, quad)).sqrt(), sup]
    return out


def sci(v: arb) -> str:
    e = math.floor(float(v.mid().log()) / math.log(10))
    m, shift = ("%.7e" % float(v / arb(10) ** e)).split("e")
    return "%se%+03d" % (m, e + int(shift))


def main(path: str, dest: str) -> None:
    case = yaml.load(open(path), Loader=yaml.BaseLoader)
    if case.get("dim", "1") != "1":
        sys.exit("only dim 1 is supported")
    swept = [k for k, v in case.items() if isinstance(v, list)]
    texts = case.get("target", [])
    texts, solved = [texts] if isinstance(texts, str) else texts, {}
    with open(dest, "w", newline="") as f:
        out = csv.writer(f, lineterminator="\n")
        out.writerow(swept + COLUMNS[:5 if texts else 3])
        for combo in itertools.product(*[case[k] for k in swept]):
            row = {**case, **dict(zip(swept, combo))}
            key = (row["kernel"], row["sigma"], row.get("nodes", "grid"), int(row["N"]))
            if key not in solved:
                solved[key] = run(*key, texts)
            out.writerow(list(combo) + [sci(v) for v in solved[key][row.get("target")]])


if __name__ == "__main__":
    main(*sys.argv[1:])
