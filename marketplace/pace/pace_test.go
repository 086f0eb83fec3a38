package pace_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/marketplace/pace"
)

func TestReplicasShareASitesTimeSlots(t *testing.T) {
	t.Parallel()
	const interval, callers = 30 * time.Millisecond, 10
	db := testdb.New(t)
	started := time.Now()
	var group errgroup.Group
	for range callers {
		replica := &pace.Pacer{DB: db, Interval: interval, MaxWait: time.Minute}
		group.Go(func() error { return replica.Wait(t.Context(), "shop.example") })
	}
	require.NoError(t, group.Wait())
	require.GreaterOrEqual(t, time.Since(started), (callers-1)*interval)
}

func TestAFullQueueRefusesAndItsWaitersHoldNoConnection(t *testing.T) {
	t.Parallel()
	config, err := pgxpool.ParseConfig(testdb.URL(t))
	require.NoError(t, err)
	config.MaxConns = 1
	db, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	defer db.Close()
	p := &pace.Pacer{DB: db, Interval: time.Hour, MaxWait: 150 * time.Minute}
	require.NoError(t, p.Wait(t.Context(), "shop.example"))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	for range 5 {
		go func() { ended <- p.Wait(ctx, "shop.example") }()
	}
	for range 3 {
		require.ErrorIs(t, <-ended, pace.ErrBusy)
	}
	require.NoError(t, p.Wait(ctx, "other.example"))
	cancel()
	require.ErrorIs(t, errors.Join(<-ended, <-ended), context.Canceled)
}
