package released

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/migrations"
)

func TestAWriteThatTheFirstReleaseListedAsAReadIsNeverProbedAgain(t *testing.T) {
	for _, c := range []struct {
		method, path string
		// due says that a check is waiting. Otherwise the next is years away.
		due bool
	}{{"GET", "/api/erase", true}, {"GET", "/api/erase", false}, {"POST", "/api/shopping-list", false}} {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if c.method == "GET" || r.URL.Path != "/" && r.URL.Path != "/robots.txt" {
				t.Errorf("the market sent %s %s", r.Method, r.URL)
			}
			http.NotFound(w, r)
		}))
		t.Cleanup(site.Close)
		source := fmt.Appendf(nil, `
format: wayfare/v1
id: items
name: items
description: Items by name
site: %q
inputs: [{name: word, type: string, required: true}]
steps: [{method: %s, origin: %q, path: %s, query: [{name: name, value: "${input.word}"}]}]
outcome: {as: data, from: {in: json}}`, site.Listener.Addr(), c.method, site.URL, c.path)

		ctx, db, m := t.Context(), loadDatabase(t, "testdata/v1"), testmarket.New(t)
		change := func(sql string, args ...any) {
			_, err := db.Exec(ctx, sql, args...)
			require.NoError(t, err)
		}
		change(`ALTER TABLE versions DISABLE TRIGGER append_only`)
		change(`UPDATE versions SET source = $1`, source)
		change(`ALTER TABLE versions ENABLE TRIGGER append_only`)
		change(`UPDATE routes SET key = $1`, c.method+" "+site.URL+c.path)
		change(`UPDATE skills SET listed_at = now() - interval '1 day', verified_at = now(),
			due_at = now() + CASE WHEN $1 THEN interval '-1 hour' ELSE interval '9 years' END`, c.due)
		change(`INSERT INTO sites (site) VALUES ($1)`, site.Listener.Addr().String())
		change(`INSERT INTO submissions (id, wallet, site, target, skill, source, probe, error_probes, unverified, submitted_at)
			SELECT 'waiting', wallet, $1, 'items', 'items', $2, probe, '[]', false, now() FROM submissions LIMIT 1`, site.Listener.Addr().String(), source)
		var id string
		require.NoError(t, db.QueryRow(ctx, `SELECT id FROM skills WHERE state = 'active' AND NOT writes`).Scan(&id))

		require.NoError(t, migrations.Up(ctx, db))
		upgraded := replicaOn(t, m, db)
		require.NoError(t, upgraded.Reviewer.Review(ctx, testmarket.ReviewJob("waiting")))
		require.NoError(t, upgraded.Trust.Sweep(ctx))
		listing, err := upgraded.Catalog.Listing(ctx, id)
		require.NoError(t, err)
		require.True(t, listing.Writes, c)
		require.Equal(t, api.SkillUnverified, listing.Health.State, c)
		var state api.SubmissionState
		require.NoError(t, db.QueryRow(ctx, `SELECT state FROM submissions WHERE id = 'waiting'`).Scan(&state))
		require.Equal(t, api.SubmissionRejected, state)
	}
}
