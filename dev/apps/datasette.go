package apps

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
)

// Datasette has the repairs as one searchable table, at /weather/repairs. It has no accounts.
var Datasette = Product{
	Name: "datasette",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		python, err := datasette.Python(ctx, progress)
		return filepath.Dir(python), err
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		err := in.runPython(ctx, datasetteSeed, "weather.db")
		return in.command("datasette", "serve", "weather.db", "--host", host, "--port", strconv.Itoa(in.Port)), err
	},
}

const datasetteSeed = `
import sqlite3
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("CREATE TABLE repairs (code TEXT PRIMARY KEY, station TEXT, instrument TEXT, fault TEXT, serial TEXT, hours INT)")
    db.executemany("INSERT INTO repairs VALUES (:code, :station, :instrument, :fault, :serial, :hours)", repairs)
    db.execute("CREATE VIRTUAL TABLE repairs_fts USING FTS5 (instrument, fault, content=\"repairs\")")
    db.execute("INSERT INTO repairs_fts (repairs_fts) VALUES ('rebuild')")
`
