# Benchmark: 2 data sets x 6 sigma x 30 lambda = 360 rows, centres anywhere. Baseline: measure_grid.py.
study: fit
space: measure
kernel: gaussian
data: [measure-dim1.csv, measure-dim2.csv]
response: y
sigma: geomspace(0.1, 0.3, 6)
lambda: geomspace(0.02, 10, 30)
