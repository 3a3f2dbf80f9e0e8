# Runge's function shows how much the nodes matter: the Lebesgue constant of a wide kernel
# grows exponentially on equispaced nodes, and stays small on Chebyshev and greedy nodes.
study: interpolation
kernel: gaussian
sigma: 1
nodes: [closed, chebyshev, halton, greedy]
N: [8, 16, 24, 32]
target: 1/(1 + 25*(2*x - 1)^2)
