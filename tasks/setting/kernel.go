package setting

import (
	"errors"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
)

// KernelKeys returns the keys kernel, sigma, degree, coefficients and exponents.
func KernelKeys() []tasks.Key {
	return kernelKeys(slices.DeleteFunc(kernel.Names(), func(name string) bool {
		definition, _ := kernel.Lookup(name)
		return definition.DensityOnly
	}))
}

// DensityKernelKeys is KernelKeys with the kernels that serve the density question alone.
func DensityKernelKeys() []tasks.Key { return kernelKeys(kernel.Names()) }

func kernelKeys(names []string) []tasks.Key {
	isIndex := func(name string) bool { return name == "k" }
	return []tasks.Key{
		{Name: "kernel", Kind: tasks.Word, Words: names, Default: "gaussian"},
		{Name: "sigma", Kind: tasks.Number, Required: "0.5", Check: tasks.Positive, Applies: takes(kernel.Sigma)},
		{Name: "degree", Kind: tasks.Count, Required: "3", Check: tasks.AtLeast(0), Applies: takes(kernel.Degree)},
		{Name: "coefficients", Kind: tasks.Expression, Variables: isIndex, Applies: takes(kernel.Coefficients)},
		{Name: "exponents", Kind: tasks.Expression, Variables: isIndex, Applies: takes(kernel.Exponents)},
	}
}

func takes(parameter kernel.Parameter) func(tasks.Params) bool {
	return func(row tasks.Params) bool {
		definition, _ := kernel.Lookup(row.Text("kernel"))
		return definition.Takes(parameter)
	}
}

type placedKernel struct {
	spec   kernel.Spec
	domain nodes.Domain
}

var (
	kernels  = newCache[kernel.Spec, *kernel.Kernel](256)
	admitted = newCache[placedKernel, *kernel.Kernel](256)
)

// Kernel returns the row's kernel in the row's dim, and refuses one that is
// undefined somewhere on the row's domain. It is cheap enough for Study.Check.
func Kernel(row tasks.Params) (*kernel.Kernel, error) {
	if err := checkDomain(row); err != nil {
		return nil, err
	}
	k, err := KernelIn(row, Dim(row))
	if err != nil {
		return nil, err
	}
	return k, admit(k, Domain(row))
}

func admit(k *kernel.Kernel, domain nodes.Domain) error {
	if k.Admits == nil {
		return nil
	}
	_, err := admitted.get(placedKernel{k.Spec, domain}, func() (*kernel.Kernel, error) {
		return k, blameKernel(k.Admits(domain.Lo, domain.Hi))
	})
	return err
}

// KernelIn returns the row's kernel for points of dim coordinates, wherever they lie.
func KernelIn(row tasks.Params, dim int) (*kernel.Kernel, error) {
	spec := kernel.Spec{Name: row.Text("kernel"), Dim: dim, Sigma: row.Number("sigma"), Degree: row.Count("degree")}
	if coefficients := row.Expr("coefficients"); coefficients != nil {
		spec.Coefficients = coefficients.String()
	}
	if exponents := row.Expr("exponents"); exponents != nil {
		spec.Exponents = exponents.String()
	}
	return kernels.get(spec, func() (*kernel.Kernel, error) {
		k, err := kernel.New(spec)
		return k, blameKernel(err)
	})
}

func blameKernel(err error) error {
	if err == nil {
		return nil
	}
	if parameter, ok := errors.AsType[*kernel.ParameterError](err); ok {
		return &tasks.KeyError{Key: string(parameter.Parameter), Err: err}
	}
	return &tasks.KeyError{Key: "kernel", Err: err}
}
