package apps

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

const fossilRepository = "weather.fossil"

// Fossil has one repository. Each repair is a ticket, with its station as the subsystem, and a check-in by its crew
// that is tagged with the fault and with the code, and adds its report as STATION/CODE.txt. A wiki page for each
// station lists its serials. Guests can read everything, and both accounts are developers. LookUp takes SQL.
var Fossil = Product{
	Name: "fossil",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		prefix, err := provision.Conda(ctx, progress, "fossil", "fossil=2.27")
		return filepath.Join(prefix, "bin"), err
	},
	prepare: prepareFossil,
	lookUp: func(ctx context.Context, in *Installation, query string) (string, error) {
		return in.output(ctx, "fossil", "sql", "--readonly", "-R", fossilRepository, query)
	},
}

func prepareFossil(ctx context.Context, in *Installation) (_ *exec.Cmd, err error) {
	d := in.Data
	write := func(name, text string) {
		if err == nil {
			err = in.write(filepath.Join("checkout", name), text)
		}
	}
	fossil := func(args ...string) {
		if err == nil {
			cmd := in.command("fossil", args...)
			cmd.Dir, cmd.Env = in.path("checkout"), append(cmd.Env, "USER="+d.Username)
			err = child.Run(ctx, cmd)
		}
	}
	write("README.md", "The repair log of the weather service.\n")
	fossil("init", "--project-name", "Weather service", in.path(fossilRepository))
	fossil("open", "--force", in.path(fossilRepository))
	fossil("user", "new", d.Colleague.Username, d.Colleague.Email(), d.Colleague.Password)
	for _, account := range d.Accounts() {
		fossil("user", "password", account.Username, account.Password)
		fossil("user", "capabilities", account.Username, "uv234")
	}
	// By default a guest is taken for a robot, and gets no links and a puzzle, and robots.txt forbids most pages. This
	// site welcomes robots.
	fossil("user", "capabilities", "nobody", "ghjorz2")
	fossil("settings", "robot-restrict", "off")
	fossil("settings", "robots-txt", "User-agent: *\nAllow: /\n")
	fossil("fts-config", "enable", "cdtwe")
	for _, crew := range d.Crews {
		fossil("user", "new", crew, "", d.Colleague.Password+crew)
	}
	for _, r := range d.Repairs {
		write(filepath.Join(r.Station, r.Code+".txt"), r.Report+"\n")
		fossil("add", ".")
		fossil("commit", "--no-warnings", "--user-override", r.Crew, "--tag", r.Fault, "--tag", r.Code, "--comment", r.Title)
		fossil("ticket", "add", "title", r.Title, "comment", r.Report, "subsystem", r.Station, "status", "Open", "type", "Incident")
	}
	for _, station := range d.Stations {
		var page strings.Builder
		for _, r := range d.Like(Repair{Station: station}) {
			fmt.Fprintf(&page, "* %s %s\n", r.Instrument, r.Serial)
		}
		write("page.md", page.String())
		fossil("wiki", "create", station, "page.md", "--mimetype", "markdown")
	}
	// Started by root, Fossil would shut itself in the repository's folder, where it finds no source of randomness.
	return in.command("fossil", "server", "--nojail", "--port", Address(in.Port), fossilRepository), err
}
