package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/internal/redistest"
)

const checkout = "../.."

// standIns lets a page's commands run unattended: the test has a Redis of its own,
// servers only have their options checked, and workers run until the page ends.
const standIns = `set -euo pipefail
trap 'for job in $(jobs -p); do kill "$job" 2>/dev/null || true; done; wait' EXIT
real=$(command -v kernsweep)
redis-server() { command redis-server --version; }
make() { command make -n -C "$CHECKOUT" "$@"; }
go() {
  case "$1 $2" in
    "run ./cmd/kernsweep") kernsweep "${@:3}" ;;
    *) command go -C "$CHECKOUT" "$1" -n "${@:2}" >/dev/null 2>&1 ;;
  esac
}
kernsweep() {
  case $1 in
    worker) "$real" "$@" & ;;
    serve) "$real" "$@" --help ;;
    *) "$real" "$@" ;;
  esac
}
`

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(checkout + "/docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, checkout+"/README.md", checkout+"/CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func codeBlocks(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// shell runs a script in a new folder that has the examples in it.
func shell(t *testing.T, script string, environment ...string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(checkout+"/examples")); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "bash", "-ec", script)
	command.Dir, command.Env = folder, append(os.Environ(), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s\n%s", err, strings.TrimPrefix(script, standIns), output)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	root, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	for path, page := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if commands := codeBlocks(page, "sh"); commands != nil {
				shell(t, standIns+strings.Join(commands, ""), "CHECKOUT="+root, "KERNSWEEP_REDIS="+redistest.Start(t).URL)
			}
			for _, block := range codeBlocks(page, "yaml") {
				if strings.HasPrefix(block, "study:") {
					shell(t, `echo "$SWEEP" >examples/page.yaml; kernsweep plan examples/page.yaml`, "SWEEP="+block)
				}
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`[^\pL\d\n#_ -]`)
	for path, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			text, _ := os.ReadFile(target)
			anchors := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			if match[2] != "" && !strings.Contains(anchors, "#-"+match[2][1:]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, target, match[2])
			}
		}
	}
}

func TestStartersAndExamplesRun(t *testing.T) {
	scripts := map[string]string{}
	for _, name := range studies.Names() {
		scripts[name] = "rm -r examples; kernsweep init " + name + " >start.yaml; kernsweep run start.yaml; kernsweep inspect results/start 1"
	}
	examples, err := filepath.Glob(checkout + "/examples/*.yaml")
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, path := range examples {
		scripts[filepath.Base(path)] = "kernsweep run examples/" + filepath.Base(path)
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell(t, script)
		})
	}
}
