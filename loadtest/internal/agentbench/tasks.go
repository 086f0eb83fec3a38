package agentbench

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

type inputs = apptasks.Inputs

var (
	jobCode      = question{mark: regexp.MustCompile(`JB\d{6}`), fieldWords: []string{"code", "title", "name", "text"}}
	serial       = question{mark: regexp.MustCompile(`SN\d{6}`), fieldWords: []string{"serial", "calendar-description", "text"}}
	ticketNumber = question{mark: regexp.MustCompile(`#\d+:`), fieldWords: []string{"title", "text"}}
)

// A catalogue makes the tasks for installations that have this data.
type catalogue struct{ apps.Data }

// all has each product's reads before its writes, since a write adds to what they would see.
func (c catalogue) all() []task {
	return slices.Concat(c.datasette(), c.trac(), []task{c.ticketOfUnit()}, c.gitea(), c.jupyterLab(), c.radicale())
}

// shared returns a task that the sites scenario has too, with the same start, cases and checks. Only its steps are
// written again, since that scenario's have CSS selectors.
func (c catalogue) shared(product apps.Product, name string, script func(inputs) ([]step, question)) task {
	suites := apptasks.All(c.Data)
	suite := suites[slices.IndexFunc(suites, func(s apptasks.Suite) bool { return s.Product.Name == product.Name })]
	known := suite.Tasks[slices.IndexFunc(suite.Tasks, func(t apptasks.Task) bool { return t.Name == name })]
	start := known.Start
	if suite.SignIn.LastsOnePage {
		start = suite.SignIn.Start
	}
	t := task{
		name: product.Name + "/" + name, nth: known.Case,
		parts: []part{{product: product, intent: known.Intent, start: start, script: script}},
	}
	if known.ReadBack != nil {
		t.verify = func(ctx context.Context, client *apps.Client, written apptasks.Case) error {
			stored, err := known.ReadBack(ctx, client, written.Inputs)
			if err != nil {
				return err
			}
			return written.CheckStored(stored)
		}
	}
	return t
}

// filterRepairs uses Datasette's filter, whose controls have no names.
func filterRepairs(column, value string) []step {
	return []step{
		fill(entry{control{role: roleDropdown}, column}, entry{control{role: roleField, before: "Apply"}, value}),
		click(button("Apply")),
	}
}

func (c catalogue) datasette() []task {
	return []task{
		c.shared(apps.Datasette, "search", func(in inputs) ([]step, question) {
			return []step{enter(field("Search"), in["word"])}, jobCode.everyRow()
		}),
		c.shared(apps.Datasette, "filter", func(in inputs) ([]step, question) {
			return filterRepairs("station", in["station"]), jobCode.everyRow()
		}),
		c.shared(apps.Datasette, "row", func(in inputs) ([]step, question) {
			return []step{click(link(in["code"]))}, serial
		}),
	}
}

func (c catalogue) trac() []task {
	openTicket := func(in inputs) step { return enter(field("Search"), "#"+in["number"]) }
	ticket := c.shared(apps.Trac, "ticket", func(in inputs) ([]step, question) {
		return []step{openTicket(in)}, serial
	})
	return []task{
		c.shared(apps.Trac, "search", func(in inputs) ([]step, question) {
			return []step{enter(field("Search"), in["instrument"]+" "+in["fault"])}, jobCode.everyOne()
		}),
		ticket,
		c.shared(apps.Trac, "wiki", func(in inputs) ([]step, question) {
			return []step{click(link(in["station"]))}, serial.everyRow()
		}),
		{name: "trac/download", nth: ticket.nth, parts: []part{{
			product: apps.Trac, intent: "Download a ticket as a CSV file", start: "/",
			script: func(in inputs) ([]step, question) {
				return []step{openTicket(in), download(link("Comma-delimited Text"))}, question{}
			},
		}}},
	}
}

// ticketOfUnit needs two skills, on two sites.
func (c catalogue) ticketOfUnit() task {
	numberOf := func(r apps.Repair) string { return fmt.Sprintf("#%d:", 1+slices.Index(c.Repairs, r)) }
	return task{
		name: "datasette+trac/two-skills",
		nth: func(n int) apptasks.Case {
			r := apptasks.Subject(c.Data, n)
			return apptasks.Reading(c.Data, inputs{"serial": r.Serial}, numberOf, r)
		},
		parts: []part{{
			product: apps.Datasette, intent: "Find the repair in which a unit was replaced", start: "/weather/repairs", feeds: "job",
			script: func(in inputs) ([]step, question) {
				return filterRepairs("serial", in["serial"]), jobCode
			},
		}, {
			product: apps.Trac, intent: "Find the ticket for a job", start: "/",
			script: func(in inputs) ([]step, question) {
				return []step{enter(field("Search"), in["job"])}, ticketNumber
			},
		}},
	}
}

func (c catalogue) jupyterLab() []task {
	openFolder := func(in inputs) []step {
		return []step{
			signIn(loginForm{account: c.Data, password: field("Password"), submit: button("Log in")}),
			await(in["folder"]), doubleClick(text(in["folder"])), await("journal.txt"),
		}
	}
	folder := c.shared(apps.JupyterLab, "folder", func(in inputs) ([]step, question) {
		return openFolder(in), jobCode.everyOne()
	})
	return []task{folder, {
		name: "jupyterlab/upload",
		nth: func(n int) apptasks.Case {
			return apptasks.Case{Inputs: inputs{
				"folder": apptasks.Subject(c.Data, n).Station, fileInput: apptasks.NewMark("RD", n) + ".txt",
			}}
		},
		parts: []part{{
			product: apps.JupyterLab, intent: "Upload a file to a folder", start: folder.parts[0].start,
			script: func(in inputs) ([]step, question) {
				return append(openFolder(in), upload(button("Upload Files"), in[fileInput])), exactly(filepath.Base(in[fileInput]))
			},
		}},
		verify: func(ctx context.Context, client *apps.Client, written apptasks.Case) error {
			file := written.Inputs[fileInput]
			stored, err := client.Get(ctx, "/api/contents/"+written.Inputs["folder"]+"/"+filepath.Base(file), url.Values{"format": {"text"}})
			if err == nil && !strings.Contains(stored, strconv.Quote(contentOf(file))) {
				return fmt.Errorf("the stored file differs: %s", stored)
			}
			return err
		},
	}}
}

func (c catalogue) radicale() []task {
	login := signIn(loginForm{account: c.Data, username: field("Username"), password: field("Password"), submit: button("Next")})
	read := c.shared(apps.Radicale, "calendar", func(in inputs) ([]step, question) {
		return []step{login}, serial.following(in["title"])
	})
	create := c.shared(apps.Radicale, "new-calendar", func(in inputs) ([]step, question) {
		return []step{
			login, click(link("Create new")),
			fill(entry{control{role: roleField, after: "Title:"}, in["title"]},
				entry{control{role: roleField, after: "Description:"}, in["description"]}),
			click(button("Create")),
		}, exactly(in["description"])
	})
	create.free = inputs{"color": "#336699ff"}
	return []task{read, create}
}
