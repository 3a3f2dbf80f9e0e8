package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Entry is one key of a sweep file, with its values as written.
type Entry struct {
	Key string `json:"key"`
	// Let marks a parameter of the user's own.
	Let bool `json:"let,omitempty"`
	// List says that the items stood in a list, perhaps of one.
	List  bool     `json:"list,omitempty"`
	Items []string `json:"items"`

	// places locate the key and then each item, for messages.
	places []string
	nested bool
}

const letKey = "let"

// document reads the entries out of YAML.
type document struct {
	place func(line int) string
	// budget is how many more bytes the document may expand to.
	budget int
}

func parseDocument(path string, text []byte) ([]Entry, error) {
	d := document{place: func(line int) string { return fmt.Sprintf("%s:%d", path, line) }, budget: MaxSweepBytes}
	root, err := d.decode(text)
	if root == nil || err != nil {
		return nil, err
	}
	if root.Kind != yaml.MappingNode {
		return nil, d.errorf(root, "a sweep file holds lines such as `study: approximation`, with a space after the colon; `kernsweep init` prints one")
	}
	return d.entries(root, false)
}

// applySetting replaces or adds the entry that a key=value gives.
func applySetting(entries []Entry, setting string) ([]Entry, error) {
	key, value, ok := strings.Cut(setting, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return nil, fmt.Errorf("--set %.60s: write key=value, as in --set sigma=0.5", setting)
	}
	d := document{place: func(int) string { return "--set " + key }, budget: MaxSweepBytes}
	node, err := d.decode([]byte(value))
	if err != nil {
		return nil, err
	}
	if node == nil {
		return nil, fmt.Errorf("--set %s has no value", key)
	}
	name, isLet := strings.CutPrefix(key, letKey+".")
	isLet = isLet || slices.ContainsFunc(entries, func(e Entry) bool { return e.Let && e.Key == name })
	changes, err := d.entries(&yaml.Node{Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: name}, node}}, isLet)
	for _, change := range changes {
		if i := slices.IndexFunc(entries, change.sameKey); i >= 0 {
			entries[i] = change
			continue
		}
		// A new parameter of the user's own joins the others, as it would in the file.
		end := len(entries)
		for i, entry := range entries {
			if entry.Let && change.Let {
				end = i + 1
			}
		}
		entries = slices.Insert(entries, end, change)
	}
	return entries, err
}

// sameKey ignores the letter case of our keys, but not of the user's names.
func (e Entry) sameKey(other Entry) bool {
	return e.Let == other.Let && (e.Key == other.Key || !e.Let && strings.EqualFold(e.Key, other.Key))
}

func (d *document) errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.place(node.Line), fmt.Errorf(format, args...))
}

// decode returns the one YAML document in text, or nil if there is none.
func (d *document) decode(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *yaml.Node
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err)
		case isEmpty(next.Content[0]):
		case root != nil:
			return nil, d.errorf(&next, "a second sweep begins here; keep one to a file")
		default:
			root = next.Content[0]
		}
	}
}

func (d *document) syntaxError(err error) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(cause); match != nil {
		_, _ = fmt.Sscan(match[1], &line)
		cause = match[2]
	}
	return fmt.Errorf("%s: not valid YAML: %s; check the brackets, indent with spaces, and put an unusual value in quotes", d.place(line), cause)
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

func (d *document) entries(mapping *yaml.Node, let bool) ([]Entry, error) {
	var entries []Entry
	for rest := mapping.Content; len(rest) > 0; {
		key, value := rest[0], *dealias(rest[1])
		// In {s: linspace(1, 2, 3)}, YAML sees two more keys without values.
		call := splitCall{node: &value}
		for rest = rest[2:]; len(rest) > 0 && isEmpty(rest[1]) && call.absorb(rest[0]); rest = rest[2:] {
		}
		call.close()
		if !let && strings.EqualFold(key.Value, letKey) {
			if value.Kind != yaml.MappingNode || slices.ContainsFunc(entries, func(e Entry) bool { return e.Let }) {
				return nil, d.errorf(key, "write let once, with names and their values, as in `let: {s: [1, 1.5]}`")
			}
			own, err := d.entries(&value, true)
			if err != nil {
				return nil, err
			}
			entries = append(entries, own...)
			continue
		}
		entry, err := d.entry(key, &value, let)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(entries, entry.sameKey); i >= 0 {
			return nil, d.errorf(key, "%s is repeated from %s; give all its values in one list", entry.Key, entries[i].places[0])
		}
		if entries = append(entries, entry); len(entries) > mostEntries {
			return nil, d.errorf(key, "more than %d keys, the limit for a sweep", mostEntries)
		}
	}
	return entries, nil
}

const mostEntries = 1000

func (d *document) entry(key, value *yaml.Node, let bool) (Entry, error) {
	entry := Entry{Key: key.Value, Let: let, List: value.Kind == yaml.SequenceNode, places: []string{d.place(key.Line)}}
	if err := d.collect(&entry, value, 0); err != nil {
		return entry, err
	}
	if len(entry.Items) == 0 {
		return entry, d.errorf(key, "%.60s has no value; give it one, or remove the key", entry.Key)
	}
	return entry, nil
}

// collect adds the items under a node, spreading lists that aliases nest.
func (d *document) collect(entry *Entry, node *yaml.Node, depth int) error {
	const deepest = 200
	node = dealias(node)
	if d.budget -= len(node.Value) + 1; d.budget < 0 || depth > deepest {
		return d.errorf(node, "with its aliases and nested lists expanded, the sweep is past the limit of 1 MiB and %d levels", deepest)
	}
	switch text := strings.TrimSpace(node.Value); {
	case node.Kind == yaml.MappingNode:
		return d.errorf(node, "%.60s takes a value or a list, not keys; check the indentation, and quote a value that has a colon", entry.Key)
	case strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!"):
		return d.errorf(node, "YAML takes %.60s for a tag; put the value in quotes", node.Tag)
	case node.Kind == yaml.ScalarNode && text != "":
		entry.Items = append(entry.Items, text)
		entry.places = append(entry.places, d.place(node.Line))
	}
	entry.nested = entry.nested || depth > 1
	for rest := node.Content; len(rest) > 0; {
		// In [min(x, 0.5), x], YAML sees three items.
		item := *rest[0]
		call := splitCall{node: &item}
		for rest = rest[1:]; len(rest) > 0 && node.Style&yaml.FlowStyle != 0 && call.absorb(rest[0]); rest = rest[1:] {
		}
		call.close()
		if err := d.collect(entry, &item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// splitCall mends a value that YAML has cut at the commas inside its brackets.
type splitCall struct {
	node   *yaml.Node
	last   *yaml.Node
	open   int
	joined strings.Builder
}

// absorb appends the next piece if the value's brackets are still open.
func (c *splitCall) absorb(next *yaml.Node) bool {
	if c.last == nil {
		c.add(c.node, "")
	}
	if c.open <= 0 || c.node.Style != 0 || next.Kind != yaml.ScalarNode {
		return false
	}
	if next.Line == c.last.Line && next.Column == c.last.Column+utf8.RuneCountInString(c.last.Value)+1 {
		c.add(next, ",")
	} else {
		c.add(next, ", ")
	}
	return true
}

func (c *splitCall) add(piece *yaml.Node, comma string) {
	c.joined.WriteString(comma + piece.Value)
	c.open += strings.Count(piece.Value, "(") - strings.Count(piece.Value, ")")
	c.last = piece
}

func (c *splitCall) close() {
	if c.last != nil {
		c.node.Value = c.joined.String()
	}
}

// Text returns the sweep as a file that gives the same plan, settings applied.
func (s Spec) Text() string {
	root := &yaml.Node{Kind: yaml.MappingNode}
	own := &yaml.Node{Kind: yaml.MappingNode}
	scalar := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	for _, entry := range s.Entries {
		value := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range entry.Items {
			value.Content = append(value.Content, scalar(item))
		}
		if !entry.List && len(value.Content) == 1 {
			value = value.Content[0]
		}
		parent := root
		if entry.Let {
			if parent = own; len(own.Content) == 0 {
				root.Content = append(root.Content, scalar(letKey), own)
			}
		}
		parent.Content = append(parent.Content, scalar(entry.Key), value)
	}
	text, _ := yaml.Marshal(root) // a tree of strings always has a form
	return string(text)
}
