package layout

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImportsFollowTheRules(t *testing.T) {
	imports := loadGraph(t)
	var found []string
	for _, r := range rules {
		found = append(found, r.check(imports)...)
	}
	require.Empty(t, found, strings.Join(found, "\n"))
}

func TestEachKindOfRuleCanFail(t *testing.T) {
	imports := graph{
		"./top": {"./middle"}, "./middle": {"./bottom", "./bottomless"}, "./bottom": {"./top/secret", "os"},
		"./top/secret": nil, "./bottomless": nil, "os": nil,
	}
	for want, broken := range map[string]rule{
		"./top → ./middle → ./bottom: why": neverReach{"why", packages{"./top/..."}, packages{"./bottom/..."}},
		"./bottom → os: why":               neverImport{"why", packages{"./middle", "./bottom"}, packages{"os"}},
		"./bottom → ./top/secret: why":     onlyImportedBy{"why", packages{"./top/secret"}, packages{}},
		"./gone/... matches no package":    neverReach{"why", packages{"./top"}, packages{"./gone/..."}},
		"!./gone matches no package":       neverImport{"why", packages{"./top", "!./gone"}, packages{"os"}},
		"./top is allowed an import that it does not have: why": onlyImportedBy{
			"why", packages{"./top/secret"}, packages{"./bottom", "./top"},
		},
		"./bottom → ./top/secret: imports run downwards": layers{{"./top/..."}, {"./middle"}, {"./bottom", "./bottomless"}},
		"./bottomless is in no layer":                    layers{{"./top", "./middle"}, {"./bottom", "./top/secret"}},
	} {
		require.Equal(t, []string{want}, broken.check(imports))
	}
}

func TestTheModuleHasNoReplaceDirectives(t *testing.T) {
	goMod, err := os.ReadFile(root + "/go.mod")
	require.NoError(t, err)
	require.NotRegexp(t, `(?m)^\s*replace\b`, string(goMod), "go install refuses such a module")
}

// A rule returns a line for each way in which the imports break it.
type rule interface{ check(imports graph) []string }

// layers puts every package of ours in a layer, from the top down. None may import one above its own.
type layers []packages

func (l layers) check(imports graph) []string {
	found := imports.unmatched(l...)
	depth := func(name string) int {
		return slices.IndexFunc(l, func(layer packages) bool { return layer.has(name) })
	}
	for _, name := range imports.ours() {
		if depth(name) < 0 {
			found = append(found, name+" is in no layer")
		}
		for _, imported := range imports[name] {
			if at := depth(imported); at >= 0 && at < depth(name) {
				found = append(found, fmt.Sprintf("%s → %s: imports run downwards", name, imported))
			}
		}
	}
	return found
}

// neverReach forbids the packages in from to depend on those in to, directly or through others.
type neverReach struct {
	why      string
	from, to packages
}

func (r neverReach) check(imports graph) []string {
	found := imports.unmatched(r.from, r.to)
	for _, name := range imports.ours() {
		if !r.from.has(name) {
			continue
		}
		if path := imports.pathTo(r.to, name, map[string]bool{}); path != nil {
			found = append(found, strings.Join(path, " → ")+": "+r.why)
		}
	}
	return found
}

// neverImport forbids only direct imports.
type neverImport struct {
	why      string
	from, to packages
}

func (r neverImport) check(imports graph) []string {
	found := imports.unmatched(r.from, r.to)
	for _, name := range imports.ours() {
		for _, imported := range imports[name] {
			if r.from.has(name) && r.to.has(imported) {
				found = append(found, fmt.Sprintf("%s → %s: %s", name, imported, r.why))
			}
		}
	}
	return found
}

// onlyImportedBy lists all of our packages that import the guarded ones. The list is
// exact: an entry that no longer has such an import must go, so that the list never says too much.
type onlyImportedBy struct {
	why                string
	guarded, importers packages
}

func (r onlyImportedBy) check(imports graph) []string {
	found := imports.unmatched(r.guarded, r.importers)
	var importers []string
	for _, name := range imports.ours() {
		at := slices.IndexFunc(imports[name], r.guarded.has)
		if at < 0 || r.guarded.has(name) {
			continue
		}
		importers = append(importers, name)
		if !r.importers.has(name) {
			found = append(found, fmt.Sprintf("%s → %s: %s", name, imports[name][at], r.why))
		}
	}
	for _, pattern := range r.importers {
		if !slices.ContainsFunc(importers, packages{pattern}.has) {
			found = append(found, pattern+" is allowed an import that it does not have: "+r.why)
		}
	}
	return found
}
