# Paper A, Proposition 15, with (54) and (57): power <= power_bound = sqrt(lambda_k(N)).
# The bound falls exponentially for a wide kernel, and grows for the Gaussian until N passes 44/sigma^2.
study: interpolation
kernel: [gaussian, cauchy]
sigma: [1, 10]
N: 8..128 by 8
