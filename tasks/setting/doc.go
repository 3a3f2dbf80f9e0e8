// Package setting is the home of the keys that studies share: the kernel, the
// nodes, the domain, the target and the loss. For each group it has the keys
// with their defaults, a check of one row, and the function that turns a row
// into the objects of package numerics. Errors blame a key ([tasks.KeyError]).
package setting
