package trust

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const day = 24 * time.Hour

var (
	passed       = verify.Verdict{Status: verify.Passed, Took: time.Millisecond}
	failed       = verify.Verdict{Status: verify.Failed}
	inconclusive = verify.Verdict{Status: verify.Inconclusive}
)

// A world is a catalogue with no chain, whose clock moves only when it is told to.
type world struct {
	*Service
	t       testing.TB
	catalog *catalog.Catalog
	editor  *catalog.Editor
	ahead   atomic.Int64
}

type noIndex struct{}

func (noIndex) Prepare(context.Context, ...*skill.Skill) (func(context.Context, pgx.Tx) error, error) {
	return func(context.Context, pgx.Tx) error { return nil }, nil
}

func newWorld(t testing.TB) *world {
	w, start := &world{t: t}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	now := func() time.Time { return start.Add(time.Duration(w.ahead.Load())) }
	w.Service = &Service{DB: testdb.New(t), Policy: policy.Default(), Now: now, Logger: slog.New(slog.DiscardHandler)}
	w.catalog = &catalog.Catalog{DB: w.DB, Now: now}
	w.editor = &catalog.Editor{DB: w.DB, Policy: w.Policy, Index: noIndex{}, Now: now}
	return w
}

func (w *world) wait(d time.Duration) { w.ahead.Add(int64(d)) }

// list adds n skills of origin that have just passed. They fall due now, in the order of their ids in the result.
func (w *world) list(origin string, n int) (ids []string) {
	w.t.Helper()
	site, err := skill.SiteOf(origin)
	require.NoError(w.t, err)
	skills := make([]*skill.Skill, n)
	for i := range skills {
		skills[i], err = skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: shelf
name: read-shelf
description: Read a shelf
site: %q
steps: [{method: GET, origin: %q, path: /shelf-%d}]
outcome: {as: data, from: {in: json, rows: /*}, fields: [{path: /*/name, type: string}]}
`, site, origin, i))
		require.NoError(w.t, err)
		skills[i].ID = identity.Derive(skills[i])
		ids = append(ids, skills[i].ID)
	}
	require.NoError(w.t, w.editor.Import(w.t.Context(), chain.SolanaAddress([32]byte{1}), skills...))
	w.exec(`
		UPDATE skills SET runnable = true, probes = '[{}]', state = 'active', reason = '', passes = 1, measured = 0.5,
			verified_at = $2, due_at = $2::timestamptz + array_position($1, id) * interval '1 microsecond'
		WHERE id = ANY($1)`, ids, w.Now())
	w.wait(time.Second)
	return ids
}

func (w *world) exec(sql string, args ...any) {
	w.t.Helper()
	_, err := w.DB.Exec(w.t.Context(), sql, args...)
	require.NoError(w.t, err)
}

func (w *world) health(id string) api.Health {
	w.t.Helper()
	listing, err := w.catalog.Listing(w.t.Context(), id)
	require.NoError(w.t, err)
	return listing.Health
}

func (w *world) history(id string) []api.Check {
	w.t.Helper()
	page, err := w.Checks(w.t.Context(), id, api.PageQuery{Limit: MaxPage})
	require.NoError(w.t, err)
	return page.Checks
}

// A checkFunc stands in for the prober.
type checkFunc func(context.Context, *skill.Skill) verify.Verdict

func (f checkFunc) Check(ctx context.Context, s *skill.Skill, _ []map[string]string) verify.Verdict {
	return f(ctx, s)
}

func (f checkFunc) CheckAway(ctx context.Context, s *skill.Skill, _ []map[string]string) verify.Verdict {
	return f(ctx, s)
}

// replica is another process on the same database.
func (w *world) replica(check checkFunc) *Service {
	return &Service{DB: w.DB, Policy: w.Policy, Checker: check, Now: w.Now, Logger: w.Logger}
}

// sweep gives every skill each of the verdicts, six hours apart.
func (w *world) sweep(verdicts ...verify.Verdict) {
	w.t.Helper()
	for _, verdict := range verdicts {
		require.NoError(w.t, w.replica(func(context.Context, *skill.Skill) verify.Verdict {
			return verdict
		}).Sweep(w.t.Context()))
		w.wait(6 * time.Hour)
	}
}
