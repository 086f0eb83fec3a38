package trust

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// instantSites answers for every site, with no network.
type instantSites struct{}

func (instantSites) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Request: r, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(`[{"name":"rope"}]`)),
	}, nil
}

// BenchmarkSweep sweeps a catalogue in which everything is due. One site has a tenth of the routes, and the others 20 each.
func BenchmarkSweep(b *testing.B) {
	for _, routes := range []int{1_000, 10_000} {
		b.Run(fmt.Sprintf("routes=%d", routes), func(b *testing.B) {
			w := newWorld(b)
			w.list("https://large.example", routes/10)
			for i := range (routes - routes/10) / 20 {
				w.list(fmt.Sprintf("https://site%d.example", i), 20)
			}
			// Analyse the tables as autovacuum would, which skips those that were never written.
			w.exec(`VACUUM ANALYZE sites, skills, versions`)
			prober := &verify.Prober{Runner: replay.Runner{Transport: instantSites{}}, Now: w.Now}
			var peak, passes atomic.Int64
			replica := w.replica(func(ctx context.Context, s *skill.Skill) verify.Verdict {
				verdict := prober.Check(ctx, s, []map[string]string{{}})
				if verdict.Status == verify.Passed {
					passes.Add(1)
				}
				live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
				metrics.Read(live)
				for seen, now := peak.Load(), int64(live[0].Value.Uint64()); now > seen && !peak.CompareAndSwap(seen, now); {
					seen = peak.Load()
				}
				return verdict
			})
			pages := w.pagesTouched()
			runtime.GC()
			for b.Loop() {
				require.NoError(b, replica.Sweep(b.Context()))
				w.wait(6 * time.Hour)
			}
			require.EqualValues(b, b.N*routes, passes.Load())
			b.ReportMetric(float64(w.pagesTouched()-pages)/float64(b.N), "db-pages/op")
			b.ReportMetric(float64(peak.Load())/1e6, "live-MB")
		})
	}
}

// pagesTouched counts the pages that the database has read so far. Unlike time, that does not depend on the machine's
// load.
func (w *world) pagesTouched() (pages int64) {
	ctx := w.t.Context()
	for _, conn := range w.DB.AcquireAllIdle(ctx) {
		_, err := conn.Exec(ctx, `SELECT pg_stat_force_next_flush()`)
		conn.Release()
		require.NoError(w.t, err)
	}
	require.NoError(w.t, w.DB.QueryRow(ctx,
		`SELECT blks_hit + blks_read FROM pg_stat_database WHERE datname = current_database()`).Scan(&pages))
	return pages
}
