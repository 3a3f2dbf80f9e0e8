package sweep

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/tasks"
)

// The keys that every study has. None of them is swept, or has a column.
const (
	studyKey   = "study"
	nameKey    = "name"
	digitsKey  = "digits"
	timeoutKey = "timeout"
	whereKey   = "where"
)

var commonKeys = []string{studyKey, nameKey, digitsKey, timeoutKey, whereKey, letKey}

const defaultTimeout = 10 * time.Minute

// placedError is an error that knows its file and line.
type placedError struct {
	place string
	err   error
}

func (e *placedError) Error() string { return e.place + ": " + e.err.Error() }
func (e *placedError) Unwrap() error { return e.err }

// place locates the key, at 0, or one of its items, from 1.
func (e Entry) place(i int) string {
	if i >= len(e.places) {
		return "the stored sweep"
	}
	return e.places[i]
}

func (e Entry) errorf(format string, args ...any) error {
	return &placedError{e.place(0), fmt.Errorf(format, args...)}
}

func (p *Plan) entry(key string) (Entry, bool) {
	i := slices.IndexFunc(p.spec.Entries, func(e Entry) bool { return strings.EqualFold(e.Key, key) && (!e.Let || e.Key == key) })
	if i < 0 {
		return Entry{places: []string{p.source}}, false
	}
	return p.spec.Entries[i], true
}

// resolve gives the entries their meaning: the study, its settings and the axes.
func (p *Plan) resolve(studies tasks.Registry, open openFile) error {
	if err := p.findStudy(studies); err != nil {
		return err
	}
	p.layout = &tasks.Layout{Index: map[string]int{}, Digits: p.schema.Digits}
	p.timeout = defaultTimeout
	for i := range p.spec.Entries {
		if err := p.addEntry(&p.spec.Entries[i], studies); err != nil {
			return err
		}
	}
	p.layout.Given = len(p.axes)
	for _, key := range p.schema.Keys {
		if _, given := p.layout.Index[key.Name]; !given && key.Default != "" {
			entries, err := applySetting(nil, key.Name+"="+key.Default)
			if err != nil {
				return err
			}
			entries[0].places = []string{p.source, p.source}
			p.addAxis(key, entries[0])
		}
	}
	if err := p.fillAxes(p.openOnce(open)); err != nil {
		return err
	}
	return p.checkNames()
}

func (p *Plan) findStudy(studies tasks.Registry) error {
	entry, ok := p.entry(studyKey)
	if !ok {
		for _, other := range p.spec.Entries {
			if _, near := suggest.Nearest(other.Key, []string{studyKey}); near {
				return other.errorf("unknown key %q; did you mean %q?", other.Key, studyKey)
			}
		}
		cause := "the key study is missing"
		if len(p.spec.Entries) == 0 {
			cause = "the sweep is empty"
		}
		return entry.errorf("%s; begin with `study:` and one of %s, or start from `kernsweep init STUDY`", cause, strings.Join(studies.Names(), ", "))
	}
	name := strings.Join(entry.Items, ", ")
	if len(entry.Items) > 1 {
		return entry.errorf("study is never swept; write one sweep for each study")
	}
	if p.study, ok = studies.Find(strings.ToLower(name)); !ok {
		return entry.errorf("unknown study %.60q; %s", name, suggest.Instead(name, studies.Names()))
	}
	p.schema = p.study.Schema()
	if p.spec.Name == "" {
		p.spec.Name = p.schema.Name
	}
	return nil
}

// addEntry also puts the entry's key in our own letter case.
func (p *Plan) addEntry(entry *Entry, studies tasks.Registry) error {
	if len(entry.Items) == 0 {
		return entry.errorf("%s has no value", entry.Key)
	}
	if entry.Let {
		p.addAxis(tasks.Key{Name: entry.Key, Inf: true, Shared: true, Let: true}, *entry)
		return p.checkOwnName(*entry)
	}
	if lower := strings.ToLower(entry.Key); slices.Contains(commonKeys, lower) {
		if entry.Key = lower; len(entry.Items) > 1 {
			return entry.errorf("%s is never swept; give it one value", lower)
		}
		if err := p.setCommon(lower, entry.Items[0]); err != nil {
			return entry.errorf("%s: %.80s: %w", lower, entry.Items[0], err)
		}
		return nil
	}
	key, ok := findKey(p.schema, entry.Key)
	if !ok {
		return p.unknownKey(*entry, studies)
	}
	if entry.Key = key.Name; key.List && entry.nested {
		return entry.errorf("%s is one flat list, and is never swept; a matrix goes in a CSV file", key.Name)
	}
	p.addAxis(key, *entry)
	return nil
}

func findKey(schema tasks.Schema, name string) (tasks.Key, bool) {
	i := slices.IndexFunc(schema.Keys, func(key tasks.Key) bool { return strings.EqualFold(key.Name, name) })
	if i < 0 {
		return tasks.Key{}, false
	}
	return schema.Keys[i], true
}

func (p *Plan) keyNames() []string {
	var names []string
	for _, key := range p.schema.Keys {
		names = append(names, key.Name)
	}
	return append(names, commonKeys...)
}

func (p *Plan) unknownKey(entry Entry, studies tasks.Registry) error {
	for _, other := range studies {
		if _, ok := findKey(other.Schema(), entry.Key); ok {
			return entry.errorf("the %s study has no key %q (the %s study has); remove it, or %s",
				p.schema.Name, entry.Key, other.Schema().Name, suggest.Among(p.keyNames()))
		}
	}
	return entry.errorf("unknown key %.60q; %s (a parameter of your own goes under let)", entry.Key, suggest.Instead(entry.Key, p.keyNames()))
}

func (p *Plan) addAxis(key tasks.Key, entry Entry) {
	p.layout.Index[key.Name] = len(p.axes)
	p.layout.Keys = append(p.layout.Keys, key)
	p.axes = append(p.axes, &axis{key: key, entry: entry})
}

func (p *Plan) checkOwnName(entry Entry) error {
	name := entry.Key
	if !regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`).MatchString(name) {
		return entry.errorf("let: %.60q cannot stand in a formula; use letters, digits and _, beginning with a letter", name)
	}
	taken := expr.Reserved(name) || strings.HasSuffix(name, ruleSuffix) ||
		slices.Contains(slices.Concat(p.keyNames(), p.schema.Columns, []string{"row", "status", "note", "by", "times", "linspace", "geomspace"}), name) ||
		slices.ContainsFunc(p.schema.Keys, func(key tasks.Key) bool {
			return key.Variables != nil && key.Variables(name) || slices.Contains(key.Words, name)
		})
	if taken {
		return entry.errorf("let: the name %s is taken by a key, column, variable or function; choose another", name)
	}
	return nil
}

func (p *Plan) setCommon(key, text string) (err error) {
	switch key {
	case nameKey:
		p.spec.Name = text
	case digitsKey:
		number, _ := arith.ParseDecimal(text)
		if p.layout.Digits, _ = number.Int(); p.layout.Digits < 1 {
			return errors.New("it must be a whole number from 1")
		}
	case timeoutKey:
		p.timeout, err = time.ParseDuration(strings.ReplaceAll(strings.ToLower(text), " ", ""))
		if err != nil || p.timeout <= 0 {
			return errors.New("it must be a time above 0 with its unit, such as 30s, 10m or 2h")
		}
	case whereKey:
		p.where, err = expr.ParseCondition(text)
	}
	return err
}

// openOnce lets keys that name the same file share it.
func (p *Plan) openOnce(open openFile) openFile {
	return func(name string) (*tasks.File, error) {
		if i := slices.IndexFunc(p.files, func(file *tasks.File) bool { return file.Path == name }); i >= 0 {
			return p.files[i], nil
		}
		file, err := open(name)
		if err == nil {
			p.files = append(p.files, file)
		}
		return file, err
	}
}

// fillAxes expands the axes, having first made sure that it is worth the memory.
func (p *Plan) fillAxes(open openFile) error {
	items := make([][]item, len(p.axes))
	values, least := 0, 1.0
	for i, a := range p.axes {
		var err error
		if items[i], err = a.parseItems(open); err != nil {
			return err
		}
		if values += countValues(items[i]); values > MaxRows+MaxSweepBytes || a.key.List && countValues(items[i]) > MaxSweepBytes {
			return a.entry.errorf("%s: too many values; the limit is %d million rows", a.key.Name, MaxRows/1_000_000)
		}
		if a.key.Kind == tasks.Number && !a.key.List {
			least *= float64(max(items[i][0].span.count, 1))
		}
	}
	if err := p.checkCombinations(least); err != nil {
		return err
	}
	combinations := 1.0
	for i, a := range slices.Backward(p.axes) {
		a.fill(items[i])
		a.stride = int(combinations)
		combinations *= float64(a.size())
		if err := p.checkCombinations(combinations); err != nil {
			return err
		}
	}
	p.combinations = int(combinations)
	return nil
}

func (p *Plan) checkCombinations(count float64) error {
	printed := strconv.FormatFloat(count, 'g', 3, 64)
	switch {
	case p.where == nil && count > MaxRows:
		return fmt.Errorf("%s: the sweep has at least %s rows, and the limit is %d million rows; sweep fewer values, or split it", p.source, printed, MaxRows/1_000_000)
	case count > MaxCombinations:
		return fmt.Errorf("%s: `where` would have to sift at least %s combinations, and the limit is %d million (for %d million rows); sweep fewer values, or split the sweep",
			p.source, printed, MaxCombinations/1_000_000, MaxRows/1_000_000)
	}
	return nil
}
