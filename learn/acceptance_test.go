package learn_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func TestARefusedFormIsNoSuccessThoughThePageShowsWhatWasTyped(t *testing.T) {
	t.Parallel()
	// After the recordings, every page has these. None of them is a refusal.
	const harmless = `<div class="error"></div><p class="form-error" hidden>Try again</p>` +
		`<button class="btn-error">Remove</button><pre><span class="err">?</span></pre>`
	for name, c := range map[string]struct{ acceptedAt, refusedAt, notice string }{
		"the form in place of the redirect": {acceptedAt: "/berths"},
		"an error in the address":           {acceptedAt: "/berths", refusedAt: "/berths?fehler=belegt"},
		"a flash after the redirect":        {acceptedAt: "/berths", refusedAt: "/berths", notice: `<p class="alert alert-danger">Too late</p>`},
		"a message, with no redirects":      {notice: `<p class="field_with_errors">Too late</p>`},
		"an invalid field":                  {notice: `<input name=other aria-invalid=true>`},
	} {
		t.Run(name, func(t *testing.T) {
			taken, extra := []string{"Pontoon"}, ""
			list := func(w http.ResponseWriter, _ *http.Request, _ given) {
				writePage(w, extra+`<form method=post><input name=berth></form><ul id=taken><li>`+strings.Join(taken, " is taken<li>")+` is taken</ul>`)
			}
			site := newPlannedSite(t, sessionRoutes{
				"GET /berths": list,
				"POST /berths": func(w http.ResponseWriter, r *http.Request, session given) {
					next := c.acceptedAt
					if slices.Contains(taken, r.FormValue("berth")) {
						next, extra = c.refusedAt, c.notice
					} else {
						taken = append(taken, r.FormValue("berth"))
					}
					if next == "" {
						list(w, r, session)
					} else {
						http.Redirect(w, r, next, http.StatusSeeOther)
					}
				},
			})
			record := func(berth string) *browser {
				return site.browse(berth+" is taken", given{"berth": berth}).get("/berths").send("/berths", "berth="+berth)
			}
			s := teach(t, "Reserve a berth", record("Jetty"), record("Slipway"))
			extra = harmless
			require.Equal(t, replay.Succeeded, accountOf("").run(t, s, given{"berth": "Quay"}, true).Status)
			refused := accountOf("").run(t, s, given{"berth": "Pontoon"}, true)
			require.Equal(t, replay.OutcomeUnknown, refused.Status)
			require.Equal(t, replay.CodeRejected, refused.Code)
		})
	}
}
