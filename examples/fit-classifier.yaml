# Does a run pass or fail? A support vector machine against logistic regression,
# scored by the share of runs that five-fold cross-validation gets wrong.
study: fit
data: runs.csv
response: grade
inputs: [temperature, pressure]
standardize: inputs
loss: [hinge, logistic]
sigma: 0.5..8 times 2
lambda: 1e-3..10 times 10
folds: 5
