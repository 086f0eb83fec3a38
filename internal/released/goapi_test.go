package released

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/wayfare-market/wayfare/"

// Each function of these takes an internal type.
var uncallable = []string{module + "marketplace", module + "web"}

func TestReleasedGoAPI(t *testing.T) {
	t.Parallel()
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", module+"...").Output()
	require.NoError(t, err)
	var lines []string
	for row := range strings.Lines(string(listed)) {
		fields := strings.SplitN(strings.TrimSpace(row), " ", 3)
		if len(fields) < 3 || fields[1] == "main" || strings.Contains(fields[0], "/internal/") || slices.Contains(uncallable, fields[0]) {
			continue
		}
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(fields[2]) }).Import(fields[0])
		require.NoError(t, err)
		for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
			for _, line := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, strings.TrimPrefix(fields[0], module)+": "+line)
			}
		}
	}
	Keep(t, "testdata/go.txt", lines)
}

// describe gives a struct a line for each field, since it may gain some. An interface, which may not, has one for all its methods.
func describe(object types.Object) []string {
	name := object.Name()
	if constant, ok := object.(*types.Const); ok {
		return []string{"const " + name + " " + spell(object.Type()) + " = " + constant.Val().ExactString()}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{name + " " + spell(object.Type())}
	}
	lines := []string{"type " + name + " " + spell(object.Type().Underlying())}
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		lines = []string{"type " + name + " struct"}
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(name+"."+field.Name()+" "+spell(field.Type())+" "+fields.Tag(i)))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

// spell leaves out the names of a function's parameters, which no caller depends on.
func spell(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok && signature.TypeParams() == nil {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var all []*types.Var
			for v := range tuple.Variables() {
				all = append(all, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(all...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
