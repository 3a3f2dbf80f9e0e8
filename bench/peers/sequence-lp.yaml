# Benchmark: basis pursuit (lambda 0) and an absolute-loss path on a dense 300 x 3000 matrix. Baseline: sequence_highs.py.
study: sequence
functionals: lp-matrix.csv
values: lp-values.csv
loss: absolute
lambda: [0, 15, 25, 35]
