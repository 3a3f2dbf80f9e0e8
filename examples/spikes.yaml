# Paper B, section 6: three spikes, blurred by the kernel, are found again between the sample points.
# After the run, `kernsweep inspect results/spikes 1` shows their places and weights.
study: fit
space: measure
sigma: 0.1
target: exp(-((x - 0.237)/0.1)^2) - 0.7*exp(-((x - 0.519)/0.1)^2) + 0.5*exp(-((x - 0.811)/0.1)^2)
nodes: closed
N: 31
lambda: 1e-6..1 times 10
folds: 5
