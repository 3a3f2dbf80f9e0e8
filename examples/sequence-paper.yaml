# Paper B, section 5: the least norm of a sequence x with sum x_j / j = 3 and sum (-2)^(1-j) x_j = 4.
# For p = 1 the solution has two terms. For p > 1 it has infinitely many, so `terms` is empty.
study: sequence
functionals: [1/j, (-2)^(1-j)]
values: [3, 4]
p: [1, 1.1, 1.25, 1.5, 2, 3]
