// Package kernel defines positive definite kernels and evaluates them on every
// rung of the precision ladder.
//
// A kernel is a function of one number, its argument: |x-y|²/σ² for a radial
// kernel and x·y/σ² for a dot-product kernel. Each kernel lives in one file,
// which registers its name, its parameters and its Traits. Algorithms ask for
// traits and never for names, so a new kernel works everywhere at once.
package kernel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Spec is a kernel with its exact parameters, as plain, comparable data.
type Spec struct {
	Name string `json:"name"`
	// Dim is the number of coordinates of a point.
	Dim          int           `json:"dim"`
	Sigma        arith.Decimal `json:"sigma,omitzero"`
	Degree       int           `json:"degree,omitempty"`
	Coefficients string        `json:"coefficients,omitempty"`
	Exponents    string        `json:"exponents,omitempty"`
}

// Parameter names a field of Spec.
type Parameter string

// The parameters that a kernel may take.
const (
	Sigma        Parameter = "sigma"
	Degree       Parameter = "degree"
	Coefficients Parameter = "coefficients"
	Exponents    Parameter = "exponents"
)

// Definition is what a kernel's file registers.
type Definition struct {
	Name string
	// Summary is the formula in one line, for help texts.
	Summary    string
	Parameters []Parameter
	// MaxDim is the largest dimension in which the kernel is positive definite; 0 means any.
	MaxDim int
	// DensityOnly marks a kernel that serves the density question alone.
	DensityOnly bool
	// Build checks the parameters that are particular to the kernel.
	Build func(Spec) (Traits, error)
}

// Takes reports whether the kernel depends on the parameter.
func (d Definition) Takes(p Parameter) bool { return slices.Contains(d.Parameters, p) }

var definitions = map[string]Definition{}

// Register adds a kernel. Call it from an init function.
func Register(d Definition) {
	if _, taken := definitions[d.Name]; taken {
		panic("kernel: " + d.Name + " is registered twice")
	}
	definitions[d.Name] = d
}

// registerRadial adds a radial kernel whose only parameter is its width.
func registerRadial(d Definition, traits Traits) {
	traits.Form, traits.Strict, traits.PositiveSpectrum = Radial, true, true
	if traits.MaternOrder > 0 {
		traits.spectrum = maternSpectrum(traits.MaternOrder)
	}
	d.Parameters = []Parameter{Sigma}
	d.Build = func(Spec) (Traits, error) { return traits, nil }
	Register(d)
}

// Lookup returns the definition registered under name.
func Lookup(name string) (Definition, bool) {
	d, ok := definitions[name]
	return d, ok
}

// Names returns the registered names in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Kernel is a checked Spec with its Traits. It is immutable and safe for concurrent use.
type Kernel struct {
	Spec
	Traits
}

// ParameterError blames one parameter of a Spec.
type ParameterError struct {
	Parameter Parameter
	Err       error
}

func (e *ParameterError) Error() string { return string(e.Parameter) + ": " + e.Err.Error() }

func (e *ParameterError) Unwrap() error { return e.Err }

// New checks spec and clears the parameters that the kernel does not take, so
// that equal kernels have equal Specs.
func New(spec Spec) (*Kernel, error) {
	d, ok := Lookup(spec.Name)
	switch {
	case !ok:
		return nil, fmt.Errorf("unknown kernel %q; choose one of %s", spec.Name, strings.Join(Names(), ", "))
	case spec.Dim < 1:
		return nil, fmt.Errorf("dim is %d, but must be at least 1", spec.Dim)
	case d.MaxDim > 0 && spec.Dim > d.MaxDim:
		return nil, fmt.Errorf("the %s kernel serves up to dim %d, not dim %d; choose another kernel", d.Name, d.MaxDim, spec.Dim)
	case d.Takes(Sigma) && spec.Sigma.Sign() <= 0:
		return nil, &ParameterError{Sigma, errors.New("the width must be above 0")}
	}
	spec = d.relevant(spec)
	traits, err := d.Build(spec)
	if err != nil {
		return nil, err
	}
	return &Kernel{spec, traits}, nil
}

func (d Definition) relevant(spec Spec) Spec {
	kept := Spec{Name: spec.Name, Dim: spec.Dim}
	for _, parameter := range d.Parameters {
		switch parameter {
		case Sigma:
			kept.Sigma = spec.Sigma
		case Degree:
			kept.Degree = spec.Degree
		case Coefficients:
			kept.Coefficients = spec.Coefficients
		case Exponents:
			kept.Exponents = spec.Exponents
		}
	}
	return kept
}

// Must is New for constant specs; it panics on an error.
func Must(spec Spec) *Kernel {
	k, err := New(spec)
	if err != nil {
		panic("kernel: " + err.Error())
	}
	return k
}

// Width returns σ, which is 1 for a kernel that takes none.
func (k *Kernel) Width() arith.Decimal {
	if k.Sigma.Sign() == 0 {
		return arith.NewDecimal(1, 0)
	}
	return k.Sigma
}

// Axis returns the kernel's factor in dim 1. The kernel must be Separable.
func (k *Kernel) Axis() *Kernel {
	spec := k.Spec
	spec.Dim = 1
	return Must(spec)
}
