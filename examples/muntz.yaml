# Paper A, Corollary 21: a dot-product kernel's space is dense just when its powers of x are.
# The reciprocals of 0, 1, 2, ... diverge and those of the squares do not; without the power 0,
# the space is dense in L2 but not in C[0, 1].
study: density
kernel: series
exponents: [k, k + 1, k^2]
target: sqrt(x)
N: 2..64 times 2
