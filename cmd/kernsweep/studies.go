package main

import (
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/approximation"
	"github.com/kernsweep/kernsweep/tasks/density"
	"github.com/kernsweep/kernsweep/tasks/fit"
	"github.com/kernsweep/kernsweep/tasks/interpolation"
	"github.com/kernsweep/kernsweep/tasks/sequence"
)

// studies is the one place where a study is registered.
var studies = tasks.Registry{
	approximation.Study{},
	interpolation.Study{},
	density.Study{},
	sequence.Study{},
	fit.Study{},
}
