package table_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
)

func printed(numbers *arith.Decimals) string {
	texts := make([]string, numbers.Len())
	for i := range texts {
		texts[i] = numbers.At(i).String()
	}
	return strings.Join(texts, " ")
}

func column(content, name string) (string, error) {
	data, err := table.Read("data.csv", []byte(content), name)
	if err != nil {
		return "", err
	}
	index, err := data.Column(name)
	if err != nil {
		return "", err
	}
	numbers, err := data.Numbers(index)
	if err != nil {
		return "", err
	}
	return printed(numbers), nil
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean":              "x,y\n0.5,1234.5\n1,-2\n",
		"mark and CRLF":      "\ufeffx,y\r\n0.5,1234.5\r\n1,-2",
		"bare CR":            "x,y\r0.5,1234.5\r1,-2\r",
		"UTF-16":             "\xff\xfey\x00\n\x001\x002\x003\x004\x00.\x005\x00\n\x00-\x002\x00",
		"semicolons":         "x;y\n0,5;1234,5\n1;-2\n",
		"grouped by points":  "x;y\n0,5;1.234,5\n1;-2\n",
		"grouped by commas":  "x,y\n0.5,\"1,234.50\"\n1,-2\n",
		"grouped by spaces":  "x;y\n0,5;1\u202f234,5\n1;−2\n",
		"tabs":               "x\tnote\ty\n0.5\t\t1234.5\n1\ta, b\t-2\n",
		"aligned":            "x      y\n0.5  1234.5\n  1   -2\n",
		"numpy":              "# x y\n5.0e-01 1.2345e+03\n1.0e+00 -2.0e+00\n",
		"quotes and padding": "\"x\", \"Y\"\n\"0.5\", \"1234.5\"\n 1 , -2 \n",
		"empty rows":         "\nx,y\n,\n0.5,1234.5\n\n1,-2\n,\n",
		"title":              "Results, run 3\n\nx,y\n0.5,1234.5\n1,-2\n",
		"padded title":       "Run \"A\",,\nExported,2024,\n,,\nx,y,\n0.5,1234.5,\n1,-2,\n",
		"separator hint":     "sep=;\nx;y\n0,5;1234,5\n1;-2\n",
		"indented":           ",x,y\n,0.5,1234.5\n,1,-2\n",
		"unnamed index":      "\"\",\"y\"\n\"1\",1234.5\n\"2\",-2\n",
		"one column":         "y\n1234,5\n-2\n",
	} {
		if got, err := column(content, "y"); got != "1234.5 -2" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestMessagesNameThePlace(t *testing.T) {
	for content, want := range map[string]string{
		"x,y\n1,2\n3,\n":             "data.csv:3: column 2 (y): the value is missing",
		"x,y\n1,2\n3\n":              "data.csv:3: column 2 (y): the value is missing",
		"x,y\n1,2\n\n3,NaN\n":        `data.csv:4: column 2 (y): "NaN" is not a number`,
		"x,y\ns,m\n1,2\n":            `data.csv:2: column 2 (y): "m" is not a number`,
		"x,y\n1,2\n3,4,5\n6,7\n":     "data.csv:3: the line has 3 cells",
		"x,y\n1,2\n3,\"4\n5,6\n":     "data.csv:3: a quote is out of place",
		"x\ty\n1\t1,234\n":           `"1,234" could be 1.234 or 1234`,
		"x;y\n0,5;1.234\n":           `"1.234" could be 1.234 or 1234`,
		"x,y\n1,1e999999\n":          "exponent must lie within",
		"x,Y,y \n1,2,3\n":            "",
		"x,y,y\n1,2,3\n":             `more than one column is named "y"`,
		"x,height\n1,2\n":            `has no column "y"`,
		"1,2\n3,4\n":                 "line 1 holds numbers where a header should",
		"x,y\n":                      "no line of data",
		"":                           "no line of data",
		"PK\x03\x04 a zipped sheet ": "save the sheet as CSV",
	} {
		_, err := column(content, "y")
		if (want == "") != (err == nil) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestMatricesAndValues(t *testing.T) {
	matrix, err := table.ReadMatrix("m.csv", []byte("A title\n1,1\n\n1,1.0000000000000000000001\n"), 0)
	if err != nil || matrix.Columns != 2 || printed(matrix.Entries) != "1 1 1 1.0000000000000000000001" || matrix.Lines[1] != 4 {
		t.Errorf("matrix %+v, %v", matrix, err)
	}
	for content, want := range map[string]string{
		"0,5\n1,25\n":     "0.5 1.25",
		"1,5\n":           "1 5",
		"y\n1e-400\n2\n":  "1e-400 2",
		"0.5\r\n-1.5\r\n": "0.5 -1.5",
	} {
		if values, err := table.ReadValues("v.csv", []byte(content), 2); err != nil || printed(values) != want {
			t.Errorf("%q: want %q, got %v, %v", content, want, values, err)
		}
	}
	for _, content := range []string{"1O\n2\n3\n", "NA\n2\n3\n", "1,2\n3.5,4\n"} {
		if _, err := table.ReadValues("v.csv", []byte(content), 2); err == nil || !strings.Contains(err.Error(), "v.csv:1") {
			t.Errorf("%q: line 1 was not reported: %v", content, err)
		}
	}
}

func TestAnyDialectGivesTheSameNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{",", ";", "\t", "|", ", "}).Draw(t, "separator")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n"}).Draw(t, "ending")
		mark := "."
		if separator == ";" && rapid.Bool().Draw(t, "decimal comma") {
			mark = ","
		}
		content, want := "a"+separator+"y"+ending, new(arith.Decimals)
		for range rapid.IntRange(1, 20).Draw(t, "lines") {
			number := arith.NewDecimal(rapid.Int64().Draw(t, "significand"), rapid.IntRange(-30, 10).Draw(t, "exponent"))
			content += fmt.Sprint(want.Len(), separator, strings.Replace(number.String(), ".", mark, 1), ending)
			want.Append(number)
		}
		if got, err := column(content, "y"); got != printed(want) {
			t.Fatalf("%q: got %q, %v", content, got, err)
		}
	})
}

func TestEscape(t *testing.T) {
	for cell, want := range map[string]string{"=1+1": "'=1+1", "-x^2": "'-x^2", " @a": "' @a", "-1.5e-400": "-1.5e-400", "x": "x", "": ""} {
		if got := table.Escape(cell); got != want {
			t.Errorf("Escape(%q) = %q, want %q", cell, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"x,y\n1,2\n", "t\n\n;x;y\n;1,5;\"2\"\n", "# x y\n1 2", "\xff\xfe1\x00", "1\r2\r", "# \n1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if data, err := table.Read("f.csv", content, "y"); err == nil {
			for _, record := range data.Records {
				if len(record.Cells) != len(data.Names) {
					t.Fatalf("line %d has %d cells under %d names", record.Line, len(record.Cells), len(data.Names))
				}
			}
		}
		if matrix, err := table.ReadMatrix("f.csv", content, 1); err == nil && matrix.Entries.Len() != matrix.Rows*matrix.Columns {
			t.Fatalf("%d entries in %d by %d", matrix.Entries.Len(), matrix.Rows, matrix.Columns)
		}
	})
}
