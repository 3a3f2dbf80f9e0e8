# How ill-conditioned is kernel interpolation, and how well does it reproduce a function?
study: interpolation
kernel: [gaussian, matern32]   # also laplace, matern52, imq, cauchy, wendland, expdot, polynomial, series
sigma: [0.2, 1]                # the kernel's width
N: 4..64 times 2               # nodes per axis
nodes: grid                    # or closed, chebyshev, halton, greedy, or a CSV file of points
target: 1/(1 + 25*(2*x - 1)^2) # leave it out to measure the nodes alone
# dim: 2                       # the target then uses x1 and x2
# domain: [-1, 1]
# cutoff: 4                    # interpolate only the target's frequencies within 4 pi
# digits: 20                   # up to 30 in dim 1
