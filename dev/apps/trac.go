package apps

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"io"
	"os/exec"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// Trac has a ticket for each repair, numbered in the order of Data.Repairs, with its station as the component. The
// front page links to a wiki page for each station, which lists its serials. Guests can read everything.
var Trac = Product{
	Name: "trac",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		// Trac needs pkg_resources, which later versions of setuptools lack.
		return provision.Python(ctx, progress, "trac", "Trac==1.6", "Jinja2==3.1.6", "MarkupSafe==3.0.4", "setuptools==80.10.2")
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		digest := sha1.Sum([]byte(in.Data.Password))
		if err := in.write("users", in.Data.Username+":{SHA}"+base64.StdEncoding.EncodeToString(digest[:])+"\n"); err != nil {
			return nil, err
		}
		err := in.runPython(ctx, tracSeed, in.path("project"), in.Data.Username)
		return in.command("tracd", "--single-env", "--hostname", host, "--port", strconv.Itoa(in.Port),
			"--basic-auth", "*,"+in.path("users")+",weather", in.path("project")), err
	},
}

const tracSeed = `
import json, sys
from trac.env import Environment
from trac.ticket.model import Component, Ticket
from trac.wiki.model import WikiPage

env = Environment(sys.argv[1], create=True, options=[("project", "name", "Weather service")])
author, repairs = sys.argv[2], json.load(sys.stdin)

def write_page(name, text):
    page = WikiPage(env, name)
    page.text = text
    page.save(author, "")

stations = sorted({r["station"] for r in repairs})
write_page("WikiStart", "= Stations\n" + "".join(f" * [wiki:stations/{s} {s}]\n" for s in stations))
for station in stations:
    component = Component(env)
    component.name = station
    component.insert()
    rows = "".join(f"||{r['instrument']}||{r['serial']}||\n" for r in repairs if r["station"] == station)
    write_page("stations/" + station, "= Replaced units\n||=Instrument=||=Serial=||\n" + rows)
for r in repairs:
    ticket = Ticket(env)
    ticket.populate({"summary": r["title"], "description": r["report"], "component": r["station"],
                     "reporter": author, "status": "new"})
    ticket.insert()
`
