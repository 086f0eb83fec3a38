package apptasks

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func radicale(d apps.Data) Suite {
	const (
		calendar = "#collectionsscene article with {title}"
		form     = "#createcollectionscene "
		listing  = `<d:propfind xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">` +
			`<d:prop><d:displayname/><c:calendar-description/></d:prop></d:propfind>`
	)
	home := "/" + d.Username + "/"
	find := func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
		all, err := c.Send(ctx, "PROPFIND", home, http.Header{"Depth": {"1"}}, listing)
		var found strings.Builder
		for one := range strings.SplitSeq(all, "<response>") {
			if strings.Contains(one, in["title"]) {
				found.WriteString(one)
			}
		}
		return found.String(), err
	}
	return Suite{
		Product: apps.Radicale,
		SignIn: SignIn{
			Start: "/.web/", Steps: []string{"login", "press Enter"}, LastsOnePage: true,
			ByHand: func(_ context.Context, c *apps.Client) error {
				c.UseBasicAuth(d)
				return nil
			},
		},
		Tasks: []Task{{
			Name: "calendar", Intent: "Show the description of a calendar", NeedsLogin: true,
			Answer: calendar,
			Case: func(n int) Case {
				r := Subject(d, n)
				r.Station = d.Stations[0]
				return Reading(d, Inputs{"title": r.Instrument + " " + r.Fault}, serial, r)
			},
			ByHand: find,
		}, {
			Name: "new-calendar", Intent: "Create a calendar", NeedsLogin: true,
			Steps: []string{
				"wait #collectionsscene article", "click #collectionsscene [data-name=new]",
				"fill " + form + "[data-name=displayname] with {title}", "fill " + form + "[data-name=description] with {description}",
				"select " + form + "select with CALENDAR", "click " + form + "[data-name=submit]",
			},
			Answer: calendar,
			Case: func(n int) Case {
				title, description := NewMark("CA", n), NewMark("DS", n)
				return Case{
					Inputs: Inputs{"title": "Inspections " + title, "description": "Masts & fences " + description},
					Want:   []string{title, description},
				}
			},
			ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
				if err := apps.MakeCalendar(ctx, c, home+rand.Text()+"/", in["title"], in["description"]); err != nil {
					return "", err
				}
				return find(ctx, c, in)
			},
			ReadBack: find,
		}},
	}
}
