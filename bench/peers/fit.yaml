# Benchmark: 2 data sets x 10 sigma x 30 lambda = 600 rows.
study: fit
space: hilbert
kernel: gaussian
data: [fit_dim2.csv, fit_dim8.csv]
response: y
sigma: geomspace(0.1, 3, 10)
lambda: geomspace(0.000001, 10, 30)
