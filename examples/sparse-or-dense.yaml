# A fit in the Hilbert space keeps a term for every line of the data. How many does the measure space need?
study: fit
space: [hilbert, measure]
data: runs.csv
response: y
inputs: [temperature, pressure]
standardize: both
sigma: [1, 2]
lambda: geomspace(0.01, 10, 7)
folds: 5
