package main

import (
	"github.com/kernsweep/kernsweep/tasks"
)

// studies is the one place where a study is registered.
var studies = tasks.Registry{}
