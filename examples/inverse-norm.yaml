# Paper A, (65): the least value of the kernel's Fourier transform bounds the inverse of the Gram matrix.
# inv_norm_bound is within a small factor of inv_norm for a rough kernel, and far above it for a smooth one.
study: interpolation
kernel: [laplace, matern52, imq, gaussian]
sigma: 0.2
N: 4..64 by 4
