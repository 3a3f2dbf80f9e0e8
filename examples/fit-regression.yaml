# Which kernel, width and penalty predict a reaction's yield best?
# runs.csv is generated: a smooth peak over temperature and pressure, plus noise of
# deviation 1, which is about the least loo_rmse that any model can reach.
study: fit
data: runs.csv
response: y
inputs: [temperature, pressure]
standardize: both
kernel: [gaussian, matern52]
sigma: 0.25..16 times 2
lambda: 1e-8..10 times 10
