# Paper A, Examples 8 and 22: positive definite kernels whose spaces are not dense.
# The distance of x falls to 1.3762217e-3 for the first, and to its mean, 1/2, for the second.
study: density
kernel: [lacunary, meanzero]
sigma: 0.3
target: x
N: 2..64 times 2
