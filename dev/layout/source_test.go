package layout

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A sourceFile is a Go file of ours that is no test.
type sourceFile struct {
	// pkg is written as in the import rules, such as "./ledger/usdc".
	pkg, path string
	syntax    *ast.File
}

func parseSource(t *testing.T) (files []sourceFile) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.SkipObjectResolution)
		files = append(files, sourceFile{"./" + path.Dir(name), name, syntax})
		return err
	}))
	return files
}

// maxMethods is a sign that a type has taken on several jobs. Split it by job, and not by embedding.
const maxMethods = 50

func TestNoTypeGrowsIntoALump(t *testing.T) {
	methods := map[string]int{}
	for _, file := range parseSource(t) {
		for _, declaration := range file.syntax.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil {
				methods[file.pkg+"."+firstName(function.Recv.List[0].Type)]++
			}
		}
	}
	require.Positive(t, methods["./ledger/usdc.Amount"], "methods must be counted by their types")
	for name, count := range methods {
		if count > maxMethods {
			t.Errorf("%s has %d methods", name, count)
		}
	}
}

// firstName returns T for a receiver such as T, *T or *T[K].
func firstName(receiver ast.Node) string {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

var commandOrFlag = regexp.MustCompile("(^|[\\s`\"(])(wayfared? [a-z]+|--[a-z][a-z-]+)")

// signedLabels begin messages that are hashed or signed. They only look like commands, and can never change.
var signedLabels = regexp.MustCompile(`^wayfare (console $|probe (key )?v1)`)

// The same refusal reaches a terminal, an MCP host and a web page, so only they can say what to type next.
func TestTheCoreNamesNoCommandOrFlag(t *testing.T) {
	requireOnlyIn(t, mayNameCommands, func(node ast.Node) string {
		literal, ok := node.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			return ""
		}
		text, _ := strconv.Unquote(literal.Value) // The parser has accepted it.
		if signedLabels.MatchString(text) {
			return ""
		}
		return strings.TrimSpace(commandOrFlag.FindString(text))
	})
}

var statusName = regexp.MustCompile(`^Status[A-Z]`)

func TestHTTPStatusesStayWhereHTTPIsSpoken(t *testing.T) {
	requireOnlyIn(t, mayUseStatuses, func(node ast.Node) string {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok || firstName(selector.X) != "http" || !statusName.MatchString(selector.Sel.Name) {
			return ""
		}
		return "http." + selector.Sel.Name
	})
}

// requireOnlyIn fails for whatever find sees outside the allowed packages. It also fails for an
// allowed pattern in which find sees nothing, which keeps the list exact and shows that find works.
func requireOnlyIn(t *testing.T, allowed packages, find func(ast.Node) string) {
	t.Helper()
	var found []string
	used := map[string]bool{}
	for _, file := range parseSource(t) {
		for node := range ast.Preorder(file.syntax) {
			seen := find(node)
			if seen == "" {
				continue
			}
			if !allowed.has(file.pkg) {
				found = append(found, fmt.Sprintf("%s has %s", file.path, seen))
			}
			for _, pattern := range allowed {
				used[pattern] = used[pattern] || matches(pattern, file.pkg)
			}
		}
	}
	for _, pattern := range allowed {
		if !used[pattern] {
			found = append(found, pattern+" no longer needs to be allowed")
		}
	}
	require.Empty(t, found, strings.Join(found, "\n"))
}
