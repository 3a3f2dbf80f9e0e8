# How well do the functions of norm at most R in the Gaussian's Hilbert space
# approximate a kink? With sigma fixed the error falls like a small power of
# log R. A sigma that shrinks as R grows does better (paper A, Example 3).
study: approximation
kernel: gaussian
target: abs(x - 0.5)
N: inf
sigma: [1, 0.2, 0.5/sqrt(log10(R))]
R: geomspace(10, 1e100, 12)
