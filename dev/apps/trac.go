package apps

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// Trac has a ticket for each repair, numbered in the order of Data.Repairs, with its station as the component. The
// front page links to a wiki page for each station, which lists its serials. Guests can read everything.
// Furnished, a ticket has its instrument as the milestone, its fault as a keyword and its crew as the owner.
var Trac = Product{
	Name: "trac",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		// Trac needs pkg_resources, which later versions of setuptools lack.
		return provision.Python(ctx, progress, "trac", "Trac==1.6", "Jinja2==3.1.6", "MarkupSafe==3.0.4", "setuptools==80.10.2")
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		var users strings.Builder
		for _, account := range in.Data.Accounts() {
			digest := sha1.Sum([]byte(account.Password))
			fmt.Fprintf(&users, "%s:{SHA}%s\n", account.Username, base64.StdEncoding.EncodeToString(digest[:]))
		}
		if err := in.write("users", users.String()); err != nil {
			return nil, err
		}
		err := in.runPython(ctx, tracSeed, in.path("project"), strconv.FormatBool(in.Furnished))
		return in.command("tracd", "--single-env", "--hostname", host, "--port", strconv.Itoa(in.Port),
			"--basic-auth", "*,"+in.path("users")+",weather", in.path("project")), err
	},
}

const tracSeed = `
from trac.env import Environment
from trac.ticket.model import Component, Milestone, Ticket
from trac.wiki.model import WikiPage

env = Environment(sys.argv[1], create=True, options=[("project", "name", "Weather service")])
author, furnished = accounts[0]["username"], sys.argv[2] == "true"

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
    if furnished:
        ticket.populate({"milestone": r["instrument"], "keywords": r["fault"], "owner": r["crew"]})
    ticket.insert()
for instrument in sorted({r["instrument"] for r in repairs if furnished}):
    milestone = Milestone(env)
    milestone.name = instrument
    milestone.description = "Units to check: " + ", ".join(r["serial"] for r in repairs if r["instrument"] == instrument)
    milestone.insert()
`
