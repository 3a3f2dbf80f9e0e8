package ledger

import (
	"bytes"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/tasks"
)

// resultsPage is how many stored blocks of records are fetched at a time.
const resultsPage = 16

// deflaters are reused because each takes a megabyte to set up.
var deflaters = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return writer
}}

func deflate(records []journal.Record) []byte {
	if len(records) == 0 {
		return nil
	}
	var out bytes.Buffer
	writer := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(writer)
	writer.Reset(&out)
	_, _ = writer.Write(journal.AppendRecords(nil, records)) // a Buffer takes everything
	_ = writer.Close()
	return out.Bytes()
}

func inflate(block string) ([]journal.Record, error) {
	data, err := io.ReadAll(flate.NewReader(bytes.NewBufferString(block)))
	if err != nil {
		return nil, err
	}
	return journal.DecodeRecords(data)
}

// Results shows visit a sweep's records so far, in the order of their commits.
func (l *Ledger) Results(ctx context.Context, sweep string, visit func([]journal.Record) error) error {
	for start := int64(0); ; start += resultsPage {
		blocks, err := l.redis.LRange(ctx, results.of(sweep), start, start+resultsPage-1).Result()
		if err != nil {
			return l.explain(err)
		}
		for _, block := range blocks {
			records, err := inflate(block)
			if err != nil {
				return fmt.Errorf("sweep %s in the Redis at %s: %w", sweep, l.place, err)
			}
			if err := visit(records); err != nil {
				return err
			}
		}
		if len(blocks) < resultsPage {
			return nil
		}
	}
}

// counts are amounts to add to the fields of a sweep's head.
type counts map[string]float64

// countedStatuses are the statuses that have a field of their own.
var countedStatuses = map[tasks.Status]string{tasks.Imprecise: "imprecise", tasks.Failed: "failed", tasks.Timeout: "timed_out"}

func (c counts) addRows(records []journal.Record) {
	for _, record := range records {
		c["rows_done"] += float64(len(record.Rows))
		for _, row := range record.Rows {
			if field, counted := countedStatuses[row.Result.Status()]; counted {
				c[field]++
			}
		}
	}
}
