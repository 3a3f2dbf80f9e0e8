package model_test

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kernsweep/kernsweep/internal/model"
)

// stored interpolates 1/(1 + x) with the Gaussian of width 5 at 16 nodes. Its
// weights cancel so far that in float64 no digit of a prediction is right.
func stored(t testing.TB) []byte {
	content, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func predict(ctx context.Context, content []byte, points string) (string, error) {
	saved, err := model.Decode("model.json", content)
	if err != nil {
		return "", err
	}
	predictor, err := model.NewPredictor(saved)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	_, err = predictor.Stream(ctx, &out, "points.csv", strings.NewReader(points), saved.Lambda != nil)
	return out.String(), err
}

func TestVersion1OpensWhole(t *testing.T) {
	saved, err := model.Decode("model.json", stored(t))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := saved.Encode(); err != nil || !bytes.Equal(again, stored(t)) {
		t.Errorf("written again, the model is %s, %v", again, err)
	}
	got, err := predict(t.Context(), stored(t), "tag;X\n=A1;0.3\nnode;0.25\n")
	if err != nil || !strings.Contains(got, "\n'=A1,0.3,7.6923e-01,") || !strings.HasSuffix(got, "\nnode,0.25,8.0000e-01,0\n") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ old, new, points, cause string }{
		{`"version": 1`, `"version": 2`, "x\n0\n", "upgrade kernsweep"},
		{`"digits": 5`, `"digits": 0`, "x\n0\n", "damaged"},
		{`"gaussian"`, `"gauss"`, "x\n0\n", "damaged"},
		{"}", "", "x\n0\n", "not a whole"},
		{"", "", "t\n0\n", "x"},
	} {
		_, err := predict(t.Context(), bytes.Replace(stored(t), []byte(c.old), []byte(c.new), 1), c.points)
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func FuzzModel(f *testing.F) {
	f.Add(stored(f))
	f.Add([]byte(`{"format":"kernsweep model","version":1,"digits":8,"sequence":{"support":[2],"weights":["1.5"]}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		saved, err := model.Decode("model.json", content)
		if err != nil {
			return
		}
		written, err := saved.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := model.Decode("model.json", written); err != nil {
			t.Fatalf("a model that opened does not open once written again: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _ = predict(ctx, written, "x\n0.3\n") // it may be refused, but must not panic
	})
}
