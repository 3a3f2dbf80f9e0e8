# Can the kernel's space approximate every function? And how near does a part of it come to one?
study: density

# K(x, y) = sum over k of coefficients(k) (x y)^exponents(k).
# Other kernels: gaussian and the rest (with sigma), lacunary, meanzero.
kernel: series
exponents: [k, k + 1, k^2]

# Optional: the L2 distance of a target from the first N monomials,
# or, for a radial kernel, from its sections at N nodes.
target: sqrt(x)
N: 2..32 times 2
