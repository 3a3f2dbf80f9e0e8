# Benchmark: the lambda 0 row of sequence-lp.yaml alone. Baseline: sequence_highs.py.
study: sequence
functionals: lp-matrix.csv
values: lp-values.csv
lambda: [0]
