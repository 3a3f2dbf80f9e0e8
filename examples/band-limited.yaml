# Paper A, Theorem 16: interpolate the part of f with frequencies within cutoff * pi.
# Then norm <= norm_bound, (73), and error_l2 <= error_bound, (72) with its square root restored.
study: interpolation
kernel: gaussian
sigma: 1
target: sin(pi*x)^2
N: 16..96 by 16
cutoff: [1, 2, 4]
