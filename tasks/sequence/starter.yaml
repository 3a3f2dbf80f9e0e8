# The sequence x of least l1 norm whose functionals take given values, and its regularised versions.
study: sequence

# Formulas in j = 1, 2, ..., which are never cut off. A CSV matrix with a line for each also does.
functionals: ["1/j", "(-0.8)^j", "j/30*exp(1 - j/30)", "sin(j)/sqrt(j)"]
# One value for each functional, or a CSV file of them.
values: [1, 2, -1, 0.5]

# Minimise the summed loss + lambda |x|_1. At lambda 0 the values are met exactly.
# R in place of lambda minimises the loss subject to |x|_1 <= R.
lambda: [0, "geomspace(0.001, 1, 10)"]
# square, absolute, epsilon; for values of -1 and 1 also hinge and logistic.
loss: [square, absolute]
