package layout

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/wayfare-market/wayfare/"
	root   = "../.."
)

// graph gives each package's imports. The standard library's are left out.
type graph map[string][]string

func TestImportsFollowTheRules(t *testing.T) {
	imports := load(t)
	require.Contains(t, imports["./ledger"], "./ledger/usdc", "the graph must be named as the rules are")
	found := violations(imports)
	require.Empty(t, found, strings.Join(found, "\n"))
}

func TestABrokenRuleIsReportedWithItsPath(t *testing.T) {
	require.Equal(t, []string{
		"./cmd/wayfare → ./agent → example.com/store → C: the agent's program needs no C compiler and no database",
		"./ledger → ./skill: the book knows nothing of skills or the chain",
		"./learn → os/exec: it must do no I/O",
	}, violations(graph{
		"./cmd/wayfare":     {"./agent", "./ledger/usdc", "./marketplace/api"},
		"./agent":           {"example.com/store"},
		"example.com/store": {"C"},
		"./ledger":          {"./skill", "./skillet"},
		"./learn":           {"os/exec"},
		"./learn/capture":   {"os", "github.com/go-rod/rod"},
	}))
}

func TestTheModuleHasNoReplaceDirectives(t *testing.T) {
	goMod, err := os.ReadFile(root + "/go.mod")
	require.NoError(t, err)
	require.NotRegexp(t, `(?m)^\s*replace\b`, string(goMod), "go install refuses such a module")
}

func load(t *testing.T) graph {
	t.Helper()
	// go test reuses a result until a folder that the test itself read has changed.
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if path == ".git" {
			return fs.SkipDir
		}
		return err
	}))

	list := exec.Command("go", "list", "-e", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...")
	list.Dir = root
	list.Env = append(os.Environ(), "CGO_ENABLED=1")
	list.Stderr = os.Stderr
	output, err := list.Output()
	require.NoError(t, err)
	imports := graph{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "./")) {
		names := strings.Fields(line)
		imports[names[0]] = names[1:]
	}
	return imports
}

func violations(imports graph) (found []string) {
	names := slices.Sorted(maps.Keys(imports))
	for _, r := range rules {
		for _, name := range names {
			if !matches(r.from, name) || name == consoleTests {
				continue
			}
			if path := imports.pathTo(r.never, name, map[string]bool{}); path != nil {
				found = append(found, strings.Join(path, " → ")+": "+r.why)
			}
		}
	}
	for _, name := range names {
		for _, imported := range imports[name] {
			if matches(pure, name) && matches(inputOutput, imported) {
				found = append(found, fmt.Sprintf("%s → %s: it must do no I/O", name, imported))
			}
		}
	}
	return found
}

// pathTo returns a chain of imports from name to one of targets, or nil.
func (g graph) pathTo(targets []string, name string, seen map[string]bool) []string {
	if seen[name] {
		return nil
	}
	seen[name] = true
	for _, next := range g[name] {
		if matches(targets, next) {
			return []string{name, next}
		}
		if rest := g.pathTo(targets, next, seen); rest != nil {
			return append([]string{name}, rest...)
		}
	}
	return nil
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		parent, below := strings.CutSuffix(pattern, "/...")
		return name == parent || below && strings.HasPrefix(name, parent+"/")
	})
}
