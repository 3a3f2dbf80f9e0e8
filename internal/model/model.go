// Package model is the file model.json: a solution saved with all that a
// prediction needs, in exact decimals.
package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// Version is that of the files that this build writes, and the newest that it reads.
const Version = 1

const (
	format    = "kernsweep model"
	maxDigits = 30
)

// Model is a function of named inputs, or a sparse sequence.
type Model struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Digits is how many significant digits a prediction has.
	Digits int `json:"digits"`

	Inputs   []Input `json:"inputs,omitempty"`
	Response Column  `json:"response,omitzero"`
	// Labels, for a classifier, name the two signs of the function.
	Labels *Labels `json:"labels,omitempty"`
	// Lambda is set if the model has a power function: it is the λ of A + λI.
	Lambda *arith.Decimal `json:"lambda,omitempty"`
	// Drift bounds the distance of Function from the true solution, in the
	// kernel's norm. Zero makes no claim: predictions are then those of Function.
	Drift arith.Decimal `json:"drift,omitzero"`
	// Function takes scaled inputs to the scaled response.
	Function *kernel.Expansion `json:"function,omitempty"`

	Sequence *Terms `json:"sequence,omitempty"`
}

// Column is a column of the data, with the scale that takes it to the function's units.
type Column struct {
	Name string `json:"name"`
	sample.Scale
}

// Input is a Column with the range that the data covers, in the data's units.
type Input struct {
	Column
	Min arith.Decimal `json:"min"`
	Max arith.Decimal `json:"max"`
}

// Labels are what a classifier answers.
type Labels struct {
	Negative string `json:"negative"`
	Positive string `json:"positive"`
}

// Terms are the entries of a sequence that are not zero.
type Terms struct {
	// Support holds their places, counted from 1.
	Support []int64         `json:"support"`
	Weights []arith.Decimal `json:"weights"`
}

// Function returns the model of an approximant on a domain, whose inputs are
// named as in a target: x, or x1, x2, ...
func Function(function kernel.Expansion, domain nodes.Domain, digits int) Model {
	return Model{Digits: digits, Inputs: Coordinates(function.Kernel.Dim, domain), Response: Column{"target", sample.Identity}, Function: &function}
}

// Coordinates returns the inputs of a function on a domain.
func Coordinates(dim int, domain nodes.Domain) []Input {
	inputs := make([]Input, dim)
	for axis := range inputs {
		inputs[axis] = Input{Column{fmt.Sprintf("x%d", axis+1), sample.Identity}, domain.Lo, domain.Hi}
	}
	if dim == 1 {
		inputs[0].Name = "x"
	}
	return inputs
}

// Sequence returns the model of a sequence with finitely many terms.
func Sequence(support []int64, weights []arith.Decimal, digits int) Model {
	return Model{Digits: digits, Sequence: &Terms{support, weights}}
}

// Encode returns the content of the model's file.
func (m Model) Encode() ([]byte, error) {
	m.Format, m.Version = format, Version
	content, err := json.MarshalIndent(m, "", " ")
	return append(content, '\n'), err
}

// Decode reads a model's file. The path is for messages.
func Decode(path string, content []byte) (Model, error) {
	var heading struct {
		Format  string
		Version int
	}
	if err := json.Unmarshal(content, &heading); err != nil || heading.Format != format {
		return Model{}, fmt.Errorf("%s is not a whole kernsweep model; give a model.json that run or inspect wrote", path)
	}
	if heading.Version > Version {
		return Model{}, fmt.Errorf("%s has version %d, but this kernsweep reads models up to version %d; upgrade kernsweep", path, heading.Version, Version)
	}
	var m Model
	err := json.Unmarshal(content, &m)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return Model{}, fmt.Errorf("%s is damaged: %w; write it again with kernsweep inspect", path, err)
	}
	return m, nil
}

func (m Model) check() error {
	switch {
	case m.Version < 1:
		return errors.New("it has no version")
	case m.Digits < 1 || m.Digits > maxDigits:
		return fmt.Errorf("digits is %d, not 1 to %d", m.Digits, maxDigits)
	case (m.Function == nil) == (m.Sequence == nil):
		return errors.New("it must hold either a function or a sequence")
	case m.Sequence != nil && len(m.Sequence.Support) != len(m.Sequence.Weights):
		return fmt.Errorf("it has %d weights for %d places", len(m.Sequence.Weights), len(m.Sequence.Support))
	case m.Sequence != nil:
		return nil
	case len(m.Inputs) != m.Function.Kernel.Dim:
		return fmt.Errorf("it names %d inputs for a kernel in dim %d", len(m.Inputs), m.Function.Kernel.Dim)
	case m.Response.Factor.Sign() <= 0 || slices.ContainsFunc(m.Inputs, func(in Input) bool { return in.Factor.Sign() <= 0 }):
		return errors.New("a column's factor is not above 0")
	case m.Drift.Sign() < 0 || m.Lambda != nil && m.Lambda.Sign() < 0:
		return errors.New("drift or lambda is negative")
	}
	_, err := kernel.Bind(arith.Float64, *m.Function)
	return err
}
