# Which width and penalty recover a function best from its samples?
# For your own data, run: kernsweep init DATA.csv --response COLUMN
study: fit
target: abs(x - 0.4) + sin(5*x)  # or data: runs.csv and response: y
N: 24                            # samples per axis
kernel: [gaussian, matern52]     # also laplace, matern32, imq, cauchy, wendland, expdot, polynomial, series
sigma: geomspace(0.05, 2, 6)     # the kernel's width
lambda: geomspace(1e-10, 1, 11)  # the penalty; 0 interpolates, and R bounds the norm instead
# space: [hilbert, measure]      # the measure space gives few terms
# loss: absolute                 # or square, epsilon, hinge, logistic
# folds: 5                       # cross-validation, which scores every loss and space
