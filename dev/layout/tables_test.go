package layout

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// tablesByWriter names the one package that writes each table of the market's database. Any package may read any
// table. A package that must change another's table calls a function of the owner's, which takes its transaction.
var tablesByWriter = map[string][]string{
	"ledger":               {"ledger_entries", "ledger_postings", "ledger_checkpoint", "ledger_days", "ledger_flows"},
	"marketplace/adminlog": {"admin_log"},
	"marketplace/auth":     {"admins", "api_keys", "console_links", "console_sessions"},
	"marketplace/booklog":  {"log_leaves", "log_head"},
	"marketplace/bounty":   {"bounties", "bounty_events", "bounty_leases", "validators", "verdicts"},
	"marketplace/catalog":  {"sites", "versions", "routes", "skill_routes", "credits", "skill_credits"},
	"marketplace/checkout": {"payments", "answers"},
	"marketplace/gas":      {"gas_prices"},
	"marketplace/costs":    {"network_costs"},
	"marketplace/listing":  {"skills", "contributors", "prices", "price_changes", "unpriced_sales"},
	"marketplace/pace":     {"paces"},
	"marketplace/payout": {
		"payouts", "payout_batches", "stray_transfers", "treasury", "treasury_addresses", "treasury_moves", "cold_transfers",
	},
	"marketplace/policy":   {"policies"},
	"marketplace/products": {"filings", "installation_checks"},
	"marketplace/review":   {"submissions"},
	"marketplace/sales":    {"sales", "sale_shares", "site_fees"},
	"marketplace/sites":    {"site_claims", "former_fees"},
	"marketplace/grounds":  {"grounds"},
	"marketplace/trust":    {"checks", "feedback", "misfits", "sweep_turns", "writing_probes"},
	// The signer's statement is only stored here: the signer is its author.
	"marketplace/statement": {"signer_statement"},
	// The orders mirror those of the signer, once an admin has signed them.
	"marketplace/approvals": {"orders", "order_votes"},
	// Search makes a table of vectors for each embedding model, and so computes those tables' names.
	"marketplace/search": {"search_entries", "search_postings", "search_terms", "search_models", "search_misses", computedName},
	// A trigger on ledger_postings keeps the balances, and the database refuses any other write to them.
	// Other triggers mark the list of products as changed.
	triggersOnly: {"ledger_balances", "product_list"},
}

const (
	// computedName stands for any table whose name is not a constant. It has one writer like any other table, so no
	// package can hide a write by computing the name.
	computedName = "computed_name"
	// triggersOnly is the writer of a table that no Go code writes, and that a function in the migrations does.
	triggersOnly = "migrations"
)

func TestEachTableHasOneWriter(t *testing.T) {
	found := tableViolations(t, os.DirFS(root), tablesByWriter)
	require.Empty(t, found, strings.Join(found, "\n"))
}

func TestEachWayToBreakTheRuleOfOneWriterIsReported(t *testing.T) {
	goFile := func(body string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("package p\nimport \"github.com/jackc/pgx/v5\"\n" + body)}
	}
	run := func(sql string) *fstest.MapFile { return goFile("func f(name string) { db.Exec(ctx, " + sql + ") }") }
	source := fstest.MapFS{
		"migrations/001.sql": {Data: []byte(`
			CREATE TABLE orders (id int); CREATE UNLOGGED TABLE idle (id int); CREATE TABLE unlisted (id int);
			CREATE TABLE dropped (id int); CREATE TABLE totals (n int);
			CREATE FUNCTION add() RETURNS trigger AS $$ BEGIN UPDATE totals SET n = n + 1; END $$;`)},
		"migrations/002.sql": {Data: []byte("DROP TABLE dropped;\n-- +goose Down\nDROP TABLE orders;")},
		"owner/a.go":         goFile(`const Table = "orders"; const Wipe = "DELETE FROM " + Table`),
		"reader/a.go":        run("`SELECT FROM orders FOR UPDATE OF orders SKIP LOCKED`, `cannot delete from the list`"),
		"reader/a_test.go":   run(`"DELETE FROM orders"`),
		"dev/a.go":           run(`"DELETE FROM orders"`),
		"private/a.go":       {Data: []byte(`package p; const a, b = "CREATE TABLE orders (id int)", "DELETE FROM orders"`)},

		"borrow/a.go":   goFile(`import "` + module + `owner"; func f() { db.Exec(ctx, p.Wipe) }`),
		"computed/a.go": run(`"DELETE FROM " + name`),
		"copy/a.go":     goFile(`func f() { tx.CopyFrom(ctx, pgx.Identifier{"orders"}, nil, rows) }`),
		"format/a.go":   run(`fmt.Sprintf("UPDATE %s SET id = 1", name)`),
		"insert/a.go":   run("`insert into public.\"orders\" values (1) on conflict do update set id = 2`"),
		"joined/a.go":   goFile(`const verb = "UPDATE "; func f(id string) { const t = "orders"; db.Exec(ctx, verb+t+" SET id = "+id) }`),
		"merge/a.go":    run(`"MERGE INTO orders USING idle ON true WHEN MATCHED THEN UPDATE SET id = 1"`),
		"river/a.go":    run(`"DELETE FROM river_job"`),
		"truncate/a.go": run(`"TRUNCATE TABLE totals, orders"`),
		"with/a.go":     run("`WITH changed AS (UPDATE orders o\nSET id = 1 RETURNING id) SELECT FROM changed`"),
	}
	require.Equal(t, []string{
		"borrow writes orders, which belongs to owner",
		"computed writes computed_name, which is not listed",
		"copy writes orders, which belongs to owner",
		"dropped is listed, and no migration leaves such a table",
		"format writes computed_name, which is not listed",
		"insert writes orders, which belongs to owner",
		"joined writes orders, which belongs to owner",
		"merge writes orders, which belongs to owner",
		"owner never writes dropped",
		"owner never writes idle",
		"river writes river_job, which is not listed",
		"totals is listed twice",
		"truncate writes orders, which belongs to owner",
		"truncate writes totals, which belongs to migrations",
		"unlisted is not listed",
		"with writes orders, which belongs to owner",
	}, tableViolations(t, source, map[string][]string{"owner": {"orders", "idle", "dropped"}, triggersOnly: {"totals", "totals"}}))
}

func tableViolations(t *testing.T, source fs.FS, tablesByWriter map[string][]string) (found []string) {
	t.Helper()
	report := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	tables, byTriggers := readSchema(t, source)
	written := tablesWrittenByPackage(t, source, tables)
	writerOf := map[string]string{}
	for writer, listed := range tablesByWriter {
		for _, table := range listed {
			if writerOf[table] != "" {
				report("%s is listed twice", table)
			}
			writerOf[table] = writer
			if !tables[table] && table != computedName {
				report("%s is listed, and no migration leaves such a table", table)
			}
			if writes := written[writer][table] || writer == triggersOnly && byTriggers[table]; !writes {
				report("%s never writes %s", writer, table)
			}
		}
	}
	for table := range tables {
		if writerOf[table] == "" {
			report("%s is not listed", table)
		}
	}
	for writer, its := range written {
		for table := range its {
			if writerOf[table] == "" {
				report("%s writes %s, which is not listed", writer, table)
			} else if writerOf[table] != writer {
				report("%s writes %s, which belongs to %s", writer, table, writerOf[table])
			}
		}
	}
	slices.Sort(found)
	return found
}

type tableSet map[string]bool

const tableName = `(?:\w+\.)?"?\w+"?`

var (
	tableDefinition = regexp.MustCompile(`(?i)\b(CREATE|DROP)\s+(?:UNLOGGED\s+)?TABLE\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(\w+)`)
	functionBody    = regexp.MustCompile(`(?s)\$\$.*?\$\$`)
	formatVerb      = regexp.MustCompile(`%(\[\d+\])?[sv]`)
	// Each has the statement's verb as its first group, and its tables as the second. An UPDATE needs its SET, which
	// tells it from FOR UPDATE and DO UPDATE.
	writeStatements = []*regexp.Regexp{
		regexp.MustCompile(`(?i)\b(INSERT(?:\s+OR\s+\w+)?\s+INTO|DELETE\s+FROM|MERGE\s+INTO)\s+(?:ONLY\s+)?(` + tableName + `)`),
		regexp.MustCompile(`(?i)\b(UPDATE)\s+(?:ONLY\s+)?(` + tableName + `)\s+(?:AS\s+)?(?:\w+\s+)?SET\b`),
		regexp.MustCompile(`(?i)\b(TRUNCATE)\s+(?:TABLE\s+)?(?:ONLY\s+)?(` + tableName + `(?:\s*,\s*` + tableName + `)*)`),
	}
)

// readSchema returns the tables that the migrations leave, and those that their functions write.
func readSchema(t *testing.T, source fs.FS) (tables, byTriggers tableSet) {
	t.Helper()
	files, err := fs.Glob(source, "migrations/*.sql")
	require.NoError(t, err)
	tables, byTriggers = tableSet{}, tableSet{}
	for _, file := range files {
		sql, err := fs.ReadFile(source, file)
		require.NoError(t, err)
		up, _, _ := strings.Cut(string(sql), "-- +goose Down")
		for _, match := range tableDefinition.FindAllStringSubmatch(up, -1) {
			if tables[match[2]] = true; strings.EqualFold(match[1], "DROP") {
				delete(tables, match[2])
			}
		}
		for _, body := range functionBody.FindAllString(up, -1) {
			maps.Copy(byTriggers, tablesWrittenBy(body, tables))
		}
	}
	return tables, byTriggers
}

// tablesWrittenBy finds the writes in a text. Prose may say "delete from the list", so a verb that is not in capitals
// counts only before the name of a known table.
func tablesWrittenBy(text string, known tableSet) tableSet {
	written := tableSet{}
	text = formatVerb.ReplaceAllString(text, computedName)
	for _, statement := range writeStatements {
		for _, match := range statement.FindAllStringSubmatch(text, -1) {
			for name := range strings.SplitSeq(match[2], ",") {
				name = strings.ToLower(strings.Trim(name[strings.LastIndex(name, ".")+1:], "\" \t\n"))
				if known[name] || match[1] == strings.ToUpper(match[1]) {
					written[name] = true
				}
			}
		}
	}
	return written
}

// tablesWrittenByPackage reads every package that is shipped.
func tablesWrittenByPackage(t *testing.T, source fs.FS, known tableSet) map[string]tableSet {
	t.Helper()
	code := parseShipped(t, source)
	written := map[string]tableSet{}
	for dir, files := range code.files {
		_, _ = code.Import(module + dir) // Every package here is found.
		written[dir] = tableSet{}
		texts, usesPostgres := code.textsIn(files), false
		for _, text := range texts {
			maps.Copy(written[dir], tablesWrittenBy(text, known))
			usesPostgres = usesPostgres || strings.HasPrefix(text, "github.com/jackc/pgx")
		}
		// A package that creates tables, and does not import the PostgreSQL driver, keeps them in a SQLite file of
		// its own. They are not the market's, even if one has the same name.
		for _, match := range tableDefinition.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
			if !usesPostgres {
				delete(written[dir], match[2])
			}
		}
	}
	return written
}

// shippedCode is the module's source without tests, dev and loadtest. It is type-checked only to evaluate its constants.
type shippedCode struct {
	positions *token.FileSet
	// files and checked are keyed by folder.
	files   map[string][]*ast.File
	checked map[string]*types.Package
	info    *types.Info
}

func parseShipped(t *testing.T, source fs.FS) *shippedCode {
	t.Helper()
	code := &shippedCode{
		positions: token.NewFileSet(), files: map[string][]*ast.File{}, checked: map[string]*types.Package{},
		info: &types.Info{Uses: map[*ast.Ident]types.Object{}},
	}
	require.NoError(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (slices.Contains([]string{".git", "dev", "loadtest"}, name) || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(code.positions, name, text, parser.SkipObjectResolution)
		code.files[path.Dir(name)] = append(code.files[path.Dir(name)], file)
		return err
	}))
	return code
}

// Import implements types.Importer for the module's own packages. It loads no other module and not the standard
// library, which would take far longer, so the type checker's errors are expected and ignored.
func (c *shippedCode) Import(importPath string) (*types.Package, error) {
	dir, ours := strings.CutPrefix(importPath, module)
	if !ours || c.files[dir] == nil {
		return nil, fs.ErrNotExist
	}
	if c.checked[dir] == nil {
		config := types.Config{Importer: c, Error: func(error) {}}
		c.checked[dir], _ = config.Check(importPath, c.positions, c.files[dir], c.info)
	}
	return c.checked[dir], nil
}

// textsIn returns every string that the files spell out, join with + or name as a constant. A call of CopyFrom is
// returned as the INSERT that it amounts to.
func (c *shippedCode) textsIn(files []*ast.File) (texts []string) {
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit, *ast.Ident, *ast.BinaryExpr:
			texts = append(texts, c.textOf(node))
		case *ast.CallExpr:
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "CopyFrom" && len(node.Args) > 1 {
				table := computedName
				if identifier, ok := node.Args[1].(*ast.CompositeLit); ok && len(identifier.Elts) > 0 {
					table = c.textOf(identifier.Elts[len(identifier.Elts)-1])
				}
				texts = append(texts, "INSERT INTO "+table)
			}
		}
		return true
	}
	for _, file := range files {
		ast.Inspect(file, visit)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == computedName })
}

// textOf evaluates a string expression. Each part that is not a constant becomes computedName.
func (c *shippedCode) textOf(node ast.Node) string {
	var value constant.Value
	switch node := node.(type) {
	case *ast.ParenExpr:
		return c.textOf(node.X)
	case *ast.SelectorExpr:
		return c.textOf(node.Sel)
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			return c.textOf(node.X) + c.textOf(node.Y)
		}
	case *ast.BasicLit:
		value = constant.MakeFromLiteral(node.Value, node.Kind, 0)
	case *ast.Ident:
		if named, ok := c.info.Uses[node].(*types.Const); ok {
			value = named.Val()
		}
	}
	if value == nil || value.Kind() != constant.String {
		return computedName
	}
	return constant.StringVal(value)
}
