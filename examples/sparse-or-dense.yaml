# A fit in the Hilbert space keeps a term for every line of the data. How many does the measure space need?
study: fit
space: [hilbert, measure]
data: runs.csv
response: y
inputs: [temperature, pressure]
standardize: both
sigma: [1, 2, 4]
lambda: geomspace(1e-4, 10, 11)
folds: 5
