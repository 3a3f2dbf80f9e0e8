# Benchmark: a lasso path of 100 rows on a dense, correlated 800 x 4000 matrix. Baseline: sequence_sklearn.py.
study: sequence
functionals: path-matrix.csv
values: path-values.csv
loss: square
lambda: geomspace(2, 2000, 100)
