# Paper B, Theorem 17 and Proposition 21: the least norm of a sequence x with sum x_j / j = 1 and sum (-2)^(1-j) x_j = 1.
# For p = 1 the solution has one term. For p > 1 it has infinitely many, so `terms` is empty.
study: sequence
functionals: [1/j, (-2)^(1-j)]
values: [1, 1]
p: [1, 1.1, 1.25, 1.5, 2, 3]
