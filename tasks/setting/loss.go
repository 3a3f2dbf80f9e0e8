package setting

import (
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/tasks"
)

// LossKeys returns the keys lambda, R, loss and epsilon. One task covers every
// lambda or R.
func LossKeys() []tasks.Key {
	return []tasks.Key{
		{
			Name: "lambda", Kind: tasks.Number, Shared: true, Default: "0", Check: tasks.AtLeast(0),
			Applies: func(row tasks.Params) bool { return !row.Given("R") },
		},
		{Name: "R", Kind: tasks.Number, Shared: true, Check: tasks.Positive},
		{Name: "loss", Kind: tasks.Word, Words: loss.Names(), Default: loss.Square.String()},
		{
			Name: "epsilon", Kind: tasks.Number, Default: "0.1", Check: tasks.AtLeast(0),
			Applies: func(row tasks.Params) bool { return Loss(row).Kind == loss.Epsilon },
		},
	}
}

// CheckLoss refuses a row whose LossKeys do not go together.
func CheckLoss(row tasks.Params) error {
	if row.Given("lambda") && row.Given("R") {
		return tasks.Refuse("R", "R bounds the norm in place of the penalty lambda; keep one of the two")
	}
	return nil
}

// Loss returns the row's loss.
func Loss(row tasks.Params) loss.Loss {
	kind, _ := loss.Parse(row.Text("loss")) // the key admits no other word
	if kind != loss.Epsilon {
		return loss.Loss{Kind: kind}
	}
	return loss.Loss{Kind: kind, Epsilon: row.Number("epsilon")}
}

// Penalty returns the row's lambda or R.
func Penalty(row tasks.Params) loss.Penalty {
	return loss.Penalty{Lambda: row.Number("lambda"), Radius: row.Number("R")}
}

// Penalties returns the Penalty of each row.
func Penalties(rows []tasks.Params) []loss.Penalty {
	penalties := make([]loss.Penalty, len(rows))
	for i, row := range rows {
		penalties[i] = Penalty(row)
	}
	return penalties
}
