package web_test

import (
	"context"
	_ "embed"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

//go:embed testdata/grow.sql
var growth string

// grow adds skills that are copies of self's, each with four routes, and with eight sales of five postings.
func (w *world) grow(skills int) {
	ctx := w.t.Context()
	script := strings.NewReplacer(":skills", strconv.Itoa(skills), ":original", w.self.skill.ID, ":self",
		w.self.Address.String(), ":payment", w.payment).Replace(growth)
	must(w.DB.Exec(ctx, script))(w.t)
	require.NoError(w.t, ledger.Checkpoint(ctx, w.DB))
	must(w.DB.Exec(ctx, `VACUUM ANALYZE`))(w.t)
}

// pages lists the path of every page for self and for an admin, including the largest accounts and some filtered lists.
func (w *world) pages() (c *webtest.Client, paths []string) {
	require.NoError(w.t, w.Admins.Grant(w.t.Context(), w.self.Address, operator))
	for _, u := range w.uses() {
		if u.isPage() && u.status == 0 {
			paths = append(paths, u.path())
		}
	}
	return w.As(w.self.Buyer), append(paths, "/skills?state=disabled", "/sites?site=9&state=active",
		"/admin/payments?state=unknown",
		"/admin/ledger/revenue", "/admin/ledger/"+string(accounts.Earnings), "/admin/ledger/"+string(accounts.InstallRevenue))
}

type queryCounter struct{ atomic.Int64 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestAPageTakesAsManyQueriesWhateverItLists(t *testing.T) {
	t.Parallel()
	var queries queryCounter
	var stoppedAt atomic.Pointer[time.Time]
	w := newWorld(t, func(c *marketplace.Config) {
		running := c.Now
		c.Now = func() time.Time {
			if at := stoppedAt.Load(); at != nil {
				return *at
			}
			return running()
		}
		traced := c.DB.Config()
		traced.ConnConfig.Tracer = &queries
		c.DB = must(pgxpool.NewWithConfig(t.Context(), traced))(t)
		t.Cleanup(c.DB.Close)
	})
	c, paths := w.pages()
	count := func() (byPath map[string]int64, rows int) {
		byPath = map[string]int64{}
		for _, path := range paths {
			queries.Store(0)
			reply := c.Get(path)
			require.Equal(t, http.StatusOK, reply.Status, path)
			byPath[path], rows = queries.Load(), rows+reply.Find("tbody tr").Length()
		}
		return byPath, rows
	}
	// The gas price and the policy are cached for a while. Stop the clock and fill those caches, or a page would take
	// another query whenever one happened to expire.
	stoppedAt.Store(new(w.Now()))
	count()
	few, fewRows := count()
	w.grow(200)
	many, manyRows := count()
	require.Greater(t, manyRows, fewRows+300)
	require.Equal(t, few, many)
	t.Log("the most that a page takes is", slices.Max(slices.Collect(maps.Values(many))))
}

// BenchmarkPages asks for each page of a market with 100,000 routes and a million postings.
func BenchmarkPages(b *testing.B) {
	w := newWorld(b)
	c, paths := w.pages()
	w.grow(25_000)
	for _, path := range paths {
		b.Run(strings.ReplaceAll(path[:min(len(path), 44)], "/", " "), func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				require.Equal(b, http.StatusOK, c.Get(path).Status)
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		})
	}
}
