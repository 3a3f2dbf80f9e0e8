# Paper A, (37) and (48): a kernel of smoothness s has a squared power function of order N^-s.
# The paper prints these bounds without the square. Here power falls as N^-0.5, N^-1.5 and N^-2.5.
study: interpolation
kernel: [laplace, matern32, matern52]
sigma: 1
N: 8..256 times 2
