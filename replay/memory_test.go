package replay_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// peakHeapBytes returns how far the heap grew while work ran, garbage included.
func peakHeapBytes(work func()) float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	read := func() float64 {
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	}
	debug.FreeOSMemory()
	before, peak, done := read(), 0.0, make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return max(peak, read()) - before
		case <-time.After(time.Millisecond):
			peak = max(peak, read())
		}
	}
}

// BenchmarkMemory reports the peak heap of a run whose response is as large as may be, or absurdly deep.
func BenchmarkMemory(b *testing.B) {
	full := func(row string) string {
		return `{"items":[` + strings.Repeat(row+",", (16<<20-100)/(len(row)+1)-1) + row + `]}`
	}
	for _, c := range []struct {
		name, body string
		code       replay.Code
	}{
		{"records", full(`{"id":104362,"name":"Storm lantern","maker":"Elsworth Works","price":52.96,"tags":["brass","oil"]}`), ""},
		{"small records", full(`{"id":104362,"name":"oar"}`), ""},
		{"numbers", full(`7`), ""},
		{"nested", strings.Repeat("[", 9000) + strings.Repeat("]", 9000), replay.CodeTooLarge},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(c.body)
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", fmt.Sprint(len(body)))
				_, _ = w.Write(body)
			}))
			defer site.Close()
			s := &skill.Skill{
				Format: skill.Format, ID: "items", Name: "items", Site: strings.TrimPrefix(site.URL, "http://"),
				Steps:   []skill.Step{{Method: http.MethodGet, Origin: site.URL, Path: "/items"}},
				Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/items/*"}},
			}
			if strings.Contains(c.body, "name") {
				s.Outcome.Fields = []skill.Field{{Path: "/*/name", Type: skill.TypeString}}
			}
			peak := 0.0
			for b.Loop() {
				var result replay.Result
				peak = max(peak, peakHeapBytes(func() { result = new(replay.Runner).Run(b.Context(), s, replay.Call{}) }))
				require.Equal(b, c.code, result.Code, result.Reason)
			}
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(peak/float64(len(body)), "peak/answer")
		})
	}
}
