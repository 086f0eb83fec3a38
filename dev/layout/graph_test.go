package layout

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
)

const (
	module = "github.com/wayfare-market/wayfare/"
	root   = "../.."
)

// A graph gives the imports of each package, ours and all that they depend on, without those of
// test files. Our packages are written "./name".
type graph map[string][]string

func loadGraph(t *testing.T) graph {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testbin.Checkout(t)
	list.Env = append(os.Environ(), "CGO_ENABLED=1")
	list.Stderr = os.Stderr
	output, err := list.Output()
	require.NoError(t, err)
	imports := graph{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "./")) {
		names := strings.Fields(line)
		imports[names[0]] = names[1:]
		// The standard library uses cgo only where it can do without, so its use is not ours.
		if first, _, _ := strings.Cut(names[0], "/"); !strings.Contains(first, ".") {
			imports[names[0]] = nil
		}
	}
	imports["C"] = nil
	return imports
}

// ours returns the repository's own packages, in order.
func (g graph) ours() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g)), func(name string) bool { return !strings.HasPrefix(name, "./") })
}

// pathTo returns a chain of imports from name to one of targets, or nil.
func (g graph) pathTo(targets packages, name string, seen map[string]bool) []string {
	if seen[name] {
		return nil
	}
	seen[name] = true
	for _, next := range g[name] {
		if targets.has(next) {
			return []string{name, next}
		}
		if rest := g.pathTo(targets, next, seen); rest != nil {
			return append([]string{name}, rest...)
		}
	}
	return nil
}

// packages is a list of patterns. "./a/..." is ./a and all below it. A pattern
// that starts with "!" takes its packages out again, unless a later one puts them back.
type packages []string

func (p packages) has(name string) (found bool) {
	for _, pattern := range p {
		pattern, excluded := strings.CutPrefix(pattern, "!")
		if matches(pattern, name) {
			found = !excluded
		}
	}
	return found
}

func matches(pattern, name string) bool {
	parent, andBelow := strings.CutSuffix(pattern, "/...")
	return name == parent || andBelow && strings.HasPrefix(name, parent+"/")
}

// unmatched reports each pattern that names no package. A rule with such a pattern would
// pass whatever the code did, as happens when a package is moved and its rule is not.
func (g graph) unmatched(lists ...packages) (found []string) {
	names := slices.Collect(maps.Keys(g))
	for _, pattern := range slices.Concat(lists...) {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(strings.TrimPrefix(pattern, "!"), name) }) {
			found = append(found, pattern+" matches no package")
		}
	}
	return found
}
