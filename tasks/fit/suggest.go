package fit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// Suggest returns a commented sweep that suits a data file: the inputs, loss,
// scaling and ranges from which the search for a model of the response can start.
func Suggest(path string, content []byte, response string) (string, error) {
	t, err := table.Read(path, content, response)
	if err != nil {
		return "", err
	}
	responseColumn, err := t.Column(response)
	if err != nil {
		return "", err
	}
	if len(t.Records) < 2 {
		return "", fmt.Errorf("%s has one line of data, but choosing a model takes at least two", path)
	}
	labels, err := responseLabels(t, responseColumn)
	if err != nil {
		return "", err
	}
	columns, inputs, err := usefulInputs(t, responseColumn)
	if err != nil {
		return "", err
	}
	var d draft
	d.comment(fmt.Sprintf("Which kernel model predicts %s best? Paths are relative to this file.", t.Names[responseColumn]))
	d.set("study", "fit", "")
	d.set("data", scalar(path), fmt.Sprintf("%d lines", len(t.Records)))
	d.set("response", scalar(t.Names[responseColumn]), "")
	d.setInputs(t, responseColumn, columns)
	shape := newSpread(inputs)
	if labels == nil {
		d.setRegression(shape)
	} else {
		d.setClassification(shape, labels)
	}
	return d.String(), nil
}

// responseLabels returns the labels of a response that is words or takes just
// two values, and nil for one that is measured.
func responseLabels(t *table.Table, column int) ([]string, error) {
	cells, numbers, err := readLabels(t, column)
	if err != nil {
		return nil, err
	}
	if numbers == nil && t.IsNumeric(column) {
		_, err := t.Numbers(column) // it names the slip
		return nil, err
	}
	switch labels := distinctLabels(cells, numbers); {
	case len(labels) == 1:
		return nil, fmt.Errorf("%s: %s is %s on every line, so there is nothing to predict; choose another response", t.Path, t.Names[column], labels[0])
	case numbers == nil || len(labels) == 2 && len(cells) > 4:
		return labels, nil
	}
	return nil, nil
}

// usefulInputs returns the default inputs and their numbers, less the columns that
// are constant or only identify a line.
func usefulInputs(t *table.Table, response int) (columns []int, inputs [][]arith.Decimal, err error) {
	candidates, err := defaultInputs(t, response)
	if err != nil {
		return nil, nil, err
	}
	for _, column := range candidates {
		if len(candidates) > 1 && slices.Contains([]string{"", "id", "index", "unnamed: 0"}, strings.ToLower(t.Names[column])) {
			continue
		}
		_, numbers, err := readPoints(t, []int{column})
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(numbers, func(x arith.Decimal) bool { return x != numbers[0] }) {
			columns, inputs = append(columns, column), append(inputs, numbers)
		}
	}
	if columns == nil {
		return nil, nil, fmt.Errorf("%s has no column of numbers that varies, besides %s; a fit needs one as its input", t.Path, t.Names[response])
	}
	return columns, inputs, nil
}

// draft is a sweep file being written.
type draft struct{ strings.Builder }

func (d *draft) comment(text string) {
	printable := func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}
	d.WriteString("# " + strings.Map(printable, text) + "\n")
}

func (d *draft) set(key, value, remark string) {
	if remark == "" {
		fmt.Fprintf(d, "%s: %s\n", key, value)
		return
	}
	fmt.Fprintf(d, "%-32s ", key+": "+value)
	d.comment(remark)
}

// scalar writes a user's text so that YAML reads it back unchanged.
func scalar(text string) string {
	if plain, _ := regexp.MatchString(`^[\pL_./][\pL\d_./-]*$`, text); plain && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func (d *draft) setInputs(t *table.Table, response int, columns []int) {
	var kept, left []string
	for column, name := range t.Names {
		if slices.Contains(columns, column) {
			kept = append(kept, scalar(name))
		} else if column != response && name != "" {
			left = append(left, name)
		}
	}
	if left != nil {
		d.comment("Left out as text, constants or line numbers: " + strings.Join(left, ", "))
	}
	if t.Names[columns[0]] != "" {
		d.set("inputs", "["+strings.Join(kept, ", ")+"]", "")
	}
}

func (d *draft) setRegression(s spread) {
	if s.standardized {
		d.set("standardize", "both", "sigma is in deviations of the inputs")
	} else {
		d.set("standardize", "response", "sigma is in the inputs' own units")
	}
	// Data without noise wants the small penalties, which are cheap on few lines.
	weakest := -8
	if s.lines <= 300 {
		weakest = -12
	}
	d.setRanges(s, loss.Square, weakest, 2)
	d.comment("loss: absolute                 # resists outliers; needs folds to be scored")
	d.comment("folds: 5                       # cross-validation in place of leave-one-out")
}

func (d *draft) setClassification(s spread, labels []string) {
	d.set("loss", loss.Hinge.String(), "a support vector machine; or logistic")
	if len(labels) > 2 {
		d.set("positive", scalar(labels[0]), "against the rest: "+abridged(labels[1:]))
	}
	if s.standardized {
		d.set("standardize", "inputs", "sigma is in deviations of the inputs")
	}
	d.setRanges(s, loss.Hinge, -3, 1)
	d.set("folds", strconv.Itoa(min(5, s.lines)), "cross-validation scores the rows")
}

// setRanges writes the kernels, their widths, and the penalties between two powers of ten.
func (d *draft) setRanges(s spread, kind loss.Kind, weakest, strongest int) {
	var penalties []loss.Penalty
	for exponent := strongest; exponent >= weakest; exponent-- {
		penalties = append(penalties, loss.Penalty{Lambda: arith.NewDecimal(1, exponent)})
	}
	widths := s.widths()
	if kind == loss.Square && s.affords("matern32", widths[0], penalties) {
		d.set("kernel", "[gaussian, matern32]", "one smooth, one rough")
	} else {
		d.set("kernel", "gaussian", "matern32 suits rough data, at a higher cost")
	}
	remark := "from the points' spacing to beyond their extent"
	for kind == loss.Square && len(widths) > 4 && !s.affords("gaussian", widths[0], penalties) {
		widths, remark = widths[1:], "narrower ones cost far more on so many lines"
	}
	d.set("sigma", fmt.Sprintf("%v..%v times 2", widths[0], widths[len(widths)-1]), remark)
	d.set("lambda", fmt.Sprintf("1e%d..%v times 10", weakest, penalties[0].Lambda), "the larger, the smoother the model")
}
