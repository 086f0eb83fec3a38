package apps

import (
	"context"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
)

// Datasette has the repairs as one searchable table, at /weather/repairs. Furnished, it has a database for each
// crew instead, with a table named after its station. It has no accounts.
var Datasette = Product{
	Name: "datasette",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		python, err := datasette.Python(ctx, progress)
		return filepath.Dir(python), err
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		database, table := "weather", "repairs"
		if in.Furnished {
			database, table = "{crew}", "{station}"
		}
		if err := in.runPython(ctx, datasetteSeed, database, table); err != nil {
			return nil, err
		}
		files, err := fs.Glob(os.DirFS(in.Dir), "*.db")
		return in.command("datasette", append([]string{"serve", "--host", host, "--port", strconv.Itoa(in.Port)}, files...)...), err
	},
}

const datasetteSeed = `
import sqlite3
tables = {}
for r in repairs:
    tables.setdefault((sys.argv[1].format(**r), sys.argv[2].format(**r)), []).append(r)
for (database, t), rows in tables.items():
    with sqlite3.connect(database + ".db") as db:
        db.execute(f"CREATE TABLE {t} (code TEXT PRIMARY KEY, station TEXT, instrument TEXT, fault TEXT, serial TEXT, hours INT)")
        db.executemany(f"INSERT INTO {t} VALUES (:code, :station, :instrument, :fault, :serial, :hours)", rows)
        db.execute(f'CREATE VIRTUAL TABLE {t}_fts USING FTS5 (instrument, fault, content="{t}")')
        db.execute(f"INSERT INTO {t}_fts ({t}_fts) VALUES ('rebuild')")
`
