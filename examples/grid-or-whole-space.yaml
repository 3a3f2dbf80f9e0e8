# Paper A, Corollary 17 and Proposition 18: the sections at N grid points, against the whole space.
# Each N follows the whole space's error until R outgrows it, so N need only grow with log R.
study: approximation
kernel: gaussian
sigma: 0.5
target: abs(x - 0.5)
N: [8, 16, 32, inf]
R: geomspace(10, 1e40, 14)
