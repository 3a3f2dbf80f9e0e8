# Without noise, the error keeps falling long after lambda is lost in float64's rounding.
study: fit
target: sin(3*x)
nodes: closed
N: 12
sigma: [0.5, 1, 2]
lambda: 1e-30..1e-2 times 1e4
