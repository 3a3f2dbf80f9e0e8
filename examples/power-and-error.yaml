# Paper A, Theorem 12: for f in the kernel's space, error_sup <= power * |f|_K and norm <= |f|_K.
# The target is a section of the kernel, so |f|_K is 1.
study: interpolation
kernel: gaussian
sigma: [0.2, 0.5]
N: 4..32 by 4
target: exp(-((x - 0.37)/sigma)^2)
