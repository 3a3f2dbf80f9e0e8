# Paper A, Proposition 18: in the uniform norm the target's smoothness s counts as s - 1/2, so the error falls more slowly.
study: approximation
kernel: gaussian
sigma: 0.3
target: abs(x - 0.5)
N: 32
metric: [l2, sup]
R: geomspace(10, 1e12, 8)
