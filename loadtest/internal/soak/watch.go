package soak

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const scrapeEvery = 5 * time.Second

// A sample is what the replica says of itself.
type sample struct{ goroutines, megabytes, cpuSeconds float64 }

func watch(ctx context.Context, private string, end time.Time) (samples []sample, _ error) {
	for time.Now().Before(end) {
		text, err := fetch(ctx, private+"/metrics")
		if err != nil {
			return nil, err
		}
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(text)
		if err != nil {
			return nil, err
		}
		goroutines, memory, cpu := families["go_goroutines"].GetMetric(), families["process_resident_memory_bytes"].GetMetric(), families["process_cpu_seconds_total"].GetMetric()
		if len(goroutines)*len(memory)*len(cpu) == 0 {
			return nil, fmt.Errorf("%s/metrics lacks the process's goroutines, memory or CPU time", private)
		}
		samples = append(samples, sample{
			goroutines[0].GetGauge().GetValue(), memory[0].GetGauge().GetValue() / 1e6, cpu[0].GetCounter().GetValue(),
		})
		if err := pause.For(ctx, scrapeEvery); err != nil {
			return nil, err
		}
	}
	return samples, nil
}

func saveProfile(ctx context.Context, private, path string) error {
	profile, err := fetch(ctx, private+"/debug/pprof/profile?seconds=30")
	if err != nil {
		return err
	}
	return os.WriteFile(path, profile.Bytes(), 0o600)
}

func fetch(ctx context.Context, url string) (*bytes.Buffer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	return &body, download(http.DefaultClient, request, &body)
}
