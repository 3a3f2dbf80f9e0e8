package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
)

// ID identifies the sweep by its keys, its data and the version of the numerics.
// Comments, layout, the spelling of numbers and the file's own name do not count.
func (p *Plan) ID() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, SpecVersion, tasks.NumericsVersion)
	for _, entry := range p.spec.Entries {
		_, _ = fmt.Fprintf(hash, "\n%q", entry.Key)
		place, isAxis := p.layout.Index[entry.Key]
		for _, item := range entry.Items {
			if number, err := arith.ParseDecimal(item); err == nil && isAxis && p.axes[place].isNumeric() {
				item = number.String()
			}
			_, _ = fmt.Fprintf(hash, " %q", item)
		}
	}
	for _, file := range p.spec.Files {
		_, _ = fmt.Fprintln(hash, file.SHA256)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Fingerprint is a hash of what decides a row's result.
type Fingerprint = [16]byte

// RowKey identifies a row across sweeps: by its values, its data's content, the
// digits and the version of the numerics, never by its position.
func (p *Plan) RowKey(row int) Fingerprint {
	return p.fingerprint(p.Row(row), func(tasks.Key) bool { return true })
}

// fingerprint hashes the values of the study's keys that count. The user's own
// parameters matter only through the keys that use them.
func (p *Plan) fingerprint(row tasks.Params, counts func(tasks.Key) bool) Fingerprint {
	text := make([]byte, 0, 512)
	add := func(part string) {
		text = append(append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...), ' ')
	}
	add(p.schema.Name)
	add(strconv.Itoa(tasks.NumericsVersion))
	add(strconv.Itoa(row.Digits()))
	for _, key := range p.schema.Keys {
		place, ok := p.layout.Index[key.Name]
		if !ok || !counts(key) {
			continue
		}
		value := row.Values[place]
		add(key.Name)
		add(value.String())
		if value.File != nil {
			add(value.File.Hash)
		}
		if len(p.axes[place].expressionUses) == 0 {
			continue
		}
		if function := row.Expr(key.Name); function != nil {
			add(function.String())
		}
		for _, function := range row.Exprs(key.Name) {
			add(function.String())
		}
	}
	sum := sha256.Sum256(text)
	return Fingerprint(sum[:])
}
