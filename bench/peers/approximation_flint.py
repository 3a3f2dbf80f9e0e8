"""Baseline for the approximation study in python-flint, 8 digits.

usage: approximation_flint.py CASE.yaml OUT.csv [--tridiagonal]

Scope: gaussian kernel, dim 1, grid nodes or N inf, L2 metric, targets whose error stays above 1e-7
and whose kinks are written (x - c).  Matrices are built once per (sigma, N) and shared by all R and
targets.  N inf is split into even and odd parts and cut, per R, to the rows and bits that R needs.
Default: a Newton (secant) iteration on log mu with one dense solve a step, started from the R before.
--tridiagonal: one Householder reduction per (sigma, N, target), after which each step is O(M).
"""
import csv, itertools, math, re, sys
from collections.abc import Callable, Iterable, Iterator
import numpy as np, yaml
from flint import arb, arb_mat, ctx

Rows = list[list[arb]]
Curve = Callable[[arb], tuple[arb, arb]]

LN2 = math.log(2)
def ln(v: arb) -> float: return float(v.mid().log())
def col(v: list[arb]) -> arb_mat: return arb_mat(len(v), 1, list(v))
def dot(u: arb_mat, v: arb_mat) -> arb: return (u.transpose() * v)[0, 0].mid()
def solve(A: arb_mat, b: arb_mat) -> arb_mat: return A.solve(b, algorithm="approx").mid()

def degree(s: float, bits: float) -> int:
    v = 1 / (2 * s * s)
    return next(k for k in itertools.count(4) if k * math.asinh(k / v) - math.hypot(v, k) + v > bits * LN2)

def moments(text: str, Q: int) -> tuple[np.ndarray, float]:
    """Orthonormal Legendre coefficients of the target and the squared remainder; float64 is enough."""
    from scipy.special import roots_legendre
    ends = [0] + sorted(float(eval(c)) for c in re.findall(r"(?:abs|step)\(x - ([\d./]+)\)", text)) + [1]
    t, v = roots_legendre(Q + 200)
    t = (t + 1) * np.pi / 2
    x = np.concatenate([a + (b - a) * (1 - np.cos(t)) / 2 for a, b in zip(ends, ends[1:])])
    w = np.concatenate([(b - a) * v * np.sin(t) * np.pi / 4 for a, b in zip(ends, ends[1:])])
    f = eval(text.replace("^", "**"), {**vars(np), "x": x, "step": lambda u: 1.0 * (u >= 0)})
    P = np.polynomial.legendre.legvander(2 * x - 1, Q - 1) * np.sqrt(2 * np.arange(Q) + 1)
    a = P.T @ (w * f)
    a += P.T @ (w * (f - P @ a))
    return a, float(w @ (f - P @ a) ** 2)

def legendre_rule(Q: int, half: bool) -> tuple[list[arb], Rows]:
    """Gauss nodes t on [-1,1] and the matrix (weight x orthonormal Legendre); `half` keeps t > 0."""
    g = [arb.legendre_p_root(Q, k, weight=True) for k in range(Q // 2)]
    if not half: g += [(-t, w) for t, w in g]
    b = [arb(0)] + [(k / arb(4 * k * k - 1).sqrt()).mid() for k in range(1, Q)]
    rows = []
    for t, w in g:
        t, p = t.mid(), [arb(0), (w / 2).mid()]
        for k in range(1, Q): p.append(((t * p[-1] - b[k - 1] * p[-2]) / b[k]).mid())
        rows.append(p[1:])
    return [t.mid() for t, _ in g], rows

def whole_space(sigma: str, bits: int) -> tuple[int, list[Rows]]:
    """The kernel's Legendre matrix, as an even and an odd block of rows."""
    Q = degree(float(sigma), bits + 30) // 2 * 2 + 2
    ctx.prec = bits + 64
    (t, P), h, c = legendre_rule(Q, True), Q // 2, -1 / (2 * arb(sigma)) ** 2
    K = [arb_mat(h, h), arb_mat(h, h)]
    for i in range(h):
        for j in range(i + 1):
            u, v = (c * (t[i] - t[j]) ** 2).exp(), (c * (t[i] + t[j]) ** 2).exp()
            K[0][i, j] = K[0][j, i] = 2 * (u + v)
            K[1][i, j] = K[1][j, i] = 2 * (u - v)
    P = [arb_mat([r[p::2] for r in P]) for p in (0, 1)]
    return Q, [(P[p].transpose() * (K[p].mid() * P[p]).mid()).mid().tolist() for p in (0, 1)]

def finite_span(sigma: str, N: int) -> tuple[int, arb_mat, arb_mat, arb_mat]:
    """Kernel matrix A, L2 Gram matrix G and Legendre coefficients C of the kernel sections."""
    s = float(sigma)
    cond = max(0, (math.lgamma(N) + (N - 1) * math.log(8 * s * s)) / LN2, (math.pi * s * N / 2) ** 2 / LN2 * (s * s * N < 0.5))
    Q = degree(s, cond + 100) // 2 * 2 + 2
    ctx.prec = int(2 * cond) + 128
    (t, P), c, X = legendre_rule(Q, False), -1 / arb(sigma) ** 2, [arb(j) / N for j in range(N)]
    C = (arb_mat(P).transpose() * arb_mat([[(c * ((u + 1) / 2 - x) ** 2).exp() for x in X] for u in t]).mid()).mid()
    k = [(c * x * x).exp().mid() for x in X]
    return Q, arb_mat([[k[abs(i - j)] for j in range(N)] for i in range(N)]), (C.transpose() * C).mid(), C

def newton(at: Curve, R: arb, t: float, slope: float) -> tuple[float, arb]:
    """Solve norm = R for t = log mu.  The dual value is second-order accurate, so a loose stop will do."""
    lo = hi = last = None
    for _ in range(100):
        mu = arb(t).exp().mid()
        e2, n2 = at(mu)
        y = ln(n2 / R ** 2)
        if last: slope = min((y - last[1]) / (t - last[0]), -1e-6)
        if y * y / -slope * float(mu * R ** 2 / e2) < 4e-9: return t, e2 + mu * (n2 - R ** 2)
        lo, hi = (t, hi) if y > 0 else (lo, t)
        last, t = (t, y), t - y / slope
        if lo is None or hi is None: t = last[0] + max(-abs(y) - 8, min(abs(y) + 8, t - last[0]))
        elif not lo < t < hi: t = (lo + hi) / 2
    raise ArithmeticError("no convergence")

def tridiagonal(S: arb_mat, a: arb_mat) -> tuple[list[arb], list[arb]]:
    """Householder reduction of S that also takes a to a multiple of the first unit vector."""
    n, d, e = S.nrows(), [], []
    while n:
        x = a.entries()
        r = dot(a, a).sqrt().mid() * (-1 if x[0] < 0 else 1)
        v = col([x[0] + r] + x[1:]).mid()
        beta = (2 / dot(v, v)).mid()
        p = (S * v * beta).mid()
        w = (p - v * (beta * dot(p, v) / 2)).mid().entries()
        v = v.entries()
        rows = (S - arb_mat(list(zip(v, w))) * arb_mat([w, v])).mid().tolist()
        d.append(rows[0][0]); e.append(r); n -= 1
        if n: a, S = col(rows[0][1:]), arb_mat([row[1:] for row in rows[1:]])
    return d, e

def dual(blocks: list[tuple[arb_mat, arb_mat]], tail: float, reduce: bool) -> Curve:
    """mu -> (error^2, norm^2) from y = (S + mu)^-1 a."""
    tri = [tridiagonal(S, a) for S, a in blocks] if reduce else []
    def at(mu: arb) -> tuple[arb, arb]:
        yy, ay = arb(0), arb(0)
        for d, e in tri:
            piv = [d[-1] + mu]
            for k in range(len(d) - 2, -1, -1): piv.append((d[k] + mu - e[k + 1] ** 2 / piv[-1]).mid())
            y, ay = arb(1), ay + e[0] ** 2 / piv[-1]
            for ek, p in zip(e, reversed(piv)):
                y = (y * ek / p).mid(); yy += y * y
        for S, a in [] if reduce else blocks:
            y = solve(S + arb_mat(S.nrows(), S.nrows(), mu), a)
            yy, ay = yy + dot(y, y), ay + dot(a, y)
        return (tail + mu * mu * yy).mid(), (ay - mu * yy).mid()
    return at

def sweep(sigma: str, N: str, targets: Iterable[str], Rs: list[str], reduce: bool) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    bits = lambda R: int(2 * max(0, math.log2(float(R)))) + 48
    if N == "inf": Q, S = whole_space(sigma, bits(Rs[-1]))
    else: Q, A, G, C = finite_span(sigma, int(N))
    for text in targets:
        (a, tail), at, free = moments(text, Q), None, None
        if N != "inf":
            v = col(a.tolist())
            b, ff = (C.transpose() * v).mid(), dot(v, v) + tail
            def at(mu: arb) -> tuple[arb, arb]:
                c = solve(G + A * mu, b)
                n2 = dot(c, A * c)
                return (ff - dot(b, c) - mu * n2).mid(), n2
            free = at(arb(0))
        shift = -5.0
        for R in Rs:
            if N == "inf" and not (reduce and at):
                top = Rs[-1] if reduce else R
                q, ctx.prec = min(Q, degree(float(sigma), bits(top) + 30) // 2 * 2 + 2), bits(top) + 64
                parts = [p for p in (0, 1) if np.abs(a[p::2]).max() > 1e-13]
                at = dual([(arb_mat([r[:q // 2] for r in S[p][:q // 2]]), col(a[p:q:2].tolist())) for p in parts],
                          tail + float(a[q:] @ a[q:]), reduce)
            if free and free[1] <= arb(R) ** 2: e2, norm = free[0], float(free[1].sqrt())
            else:
                t, e2 = newton(at, arb(R).mid(), shift - 2 * math.log(float(R)), -1.0)
                shift, norm = t + 2 * math.log(float(R)), float(R)
            yield (sigma, N, text, R), ["%.7e" % float(e2.sqrt()), "%.7e" % norm]

def main(path: str, out: str, *flags: str) -> None:
    spec = yaml.load(open(path), Loader=yaml.BaseLoader)
    swept = [k for k, v in spec.items() if isinstance(v, list)]
    c = {k: v if isinstance(v, list) else [v] for k, v in {"N": "inf", **spec}.items()}
    assert c["kernel"] == ["gaussian"] and not {"dim", "metric", "nodes"} & set(c)
    done = {}
    for sigma, N in itertools.product(c["sigma"], c["N"]):
        done.update(sweep(sigma, N, c["target"], sorted(c["R"], key=float), "--tridiagonal" in flags))
    with open(out, "w", newline="") as fh:
        w = csv.writer(fh, lineterminator="\n")
        w.writerow(swept + ["error", "norm"])
        for combo in itertools.product(*(c[k] for k in swept)):
            r = {**{k: v[0] for k, v in c.items()}, **dict(zip(swept, combo))}
            w.writerow([*combo, *done[r["sigma"], r["N"], r["target"], r["R"]]])

if __name__ == "__main__":
    main(*sys.argv[1:])
