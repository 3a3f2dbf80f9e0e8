# Paper B, Theorems 18 and 19: along the whole path, terms <= rank <= active, and a larger lambda leaves fewer terms.
study: sequence
functionals: [1/j, (-0.8)^j, j/30*exp(1 - j/30), sin(j)/sqrt(j), exp(-j/5)]
values: [1, 2, -1, 0.5, 1.5]
loss: [square, absolute]
lambda: geomspace(0.001, 2, 14)
