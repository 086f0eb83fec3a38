package apps

import (
	"context"
	"io"
	"os/exec"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// SQLiteWeb has a table of repairs for each station, keyed by their codes, with an index named after the crew.
// Everything needs the account's password, and there is no username. LookUp takes SQL.
var SQLiteWeb = Product{
	Name: "sqlite-web", PasswordOnly: true,
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		return provision.Python(ctx, progress, "sqlite-web", "sqlite-web==0.8.2", "flask==3.1.3", "peewee==4.5.3",
			"pygments==2.21.1", "werkzeug==3.1.9", "jinja2==3.1.6", "markupsafe==3.0.4", "itsdangerous==2.2.0",
			"click==8.5.1", "blinker==1.9.0")
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		server := in.command("sqlite_web", "--no-browser", "--password", "--host", host, "--port", strconv.Itoa(in.Port), "weather.db")
		server.Env = append(server.Env, "SQLITE_WEB_PASSWORD="+in.Data.Password)
		return server, in.runPython(ctx, sqliteWebSeed)
	},
	lookUp: sqliteFile("weather.db"),
}

const sqliteWebSeed = `
import sqlite3
with sqlite3.connect("weather.db") as db:
    for r in repairs:
        db.execute("CREATE TABLE IF NOT EXISTS {station} (code TEXT PRIMARY KEY, instrument TEXT, fault TEXT, serial TEXT, hours INT)".format(**r))
        db.execute("CREATE INDEX IF NOT EXISTS {crew} ON {station} (serial)".format(**r))
        db.execute("INSERT INTO {station} VALUES (:code, :instrument, :fault, :serial, :hours)".format(**r), r)
`
