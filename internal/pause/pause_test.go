package pause

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWaitsGrowUpToTheLongest(t *testing.T) {
	firstFive := func(b *Backoff) (seconds []float64) {
		for range 5 {
			seconds = append(seconds, b.Next().Seconds())
		}
		return seconds
	}
	require.Equal(t, []float64{1, 2, 4, 5, 5}, firstFive(Retries(time.Second, 5*time.Second)))
	require.Equal(t, []float64{2, 3, 4.5, 5, 5}, firstFive(Polls(2*time.Second, 5*time.Second)))
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Retries(time.Hour, time.Hour).Wait(ctx), context.Canceled)
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"0": 0, "7": 7 * time.Second, "Mon, 02 Mar 2026 10:01:30 GMT": 90 * time.Second, "Mon, 02 Mar 2026 09:00:00 GMT": 0,
	} {
		wait, asked := RetryAfter(http.Header{"Retry-After": {value}}, now)
		require.True(t, asked, value)
		require.Equal(t, want, wait, value)
	}
	for _, value := range []string{"", "-1", "1.5", "soon", "99999999999999999999"} {
		wait, asked := RetryAfter(http.Header{"Retry-After": {value}}, now)
		require.False(t, asked, value)
		require.Zero(t, wait, value)
	}
}
