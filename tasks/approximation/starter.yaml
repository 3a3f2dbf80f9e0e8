# How near can a function of norm at most R come to the target?
study: approximation
kernel: gaussian               # also laplace, matern32, matern52, imq, cauchy, wendland, expdot, polynomial, series
sigma: [0.2, 1]                # the kernel's width
target: abs(x - 0.5)
N: [16, inf]                   # nodes per axis; inf is the kernel's whole space
R: geomspace(1, 1e30, 16)      # the bound on the kernel's norm
# nodes: chebyshev             # or grid (the default), closed, halton, greedy, or a CSV file of points
# metric: sup                  # the default is l2
# dim: 2                       # the target then uses x1 and x2
# domain: [-1, 1]
