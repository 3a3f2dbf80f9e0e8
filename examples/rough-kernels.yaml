# Paper A, section 1: with a kernel of finite smoothness the error falls like a power of R.
# With an analytic one it falls only like a power of log R.
study: approximation
kernel: [matern32, matern52, gaussian]
sigma: 0.5
target: abs(x - 0.5)
R: geomspace(10, 1e4, 7)
