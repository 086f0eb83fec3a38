// Package testdb gives each test a migrated database of its own, on one real
// PostgreSQL per test binary. The server and its files go when the binary ends,
// however it ends, so no TestMain is needed.
package testdb

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

// poolSize lets a test's transactions really compete, on any number of cores.
const poolSize = 20

var (
	shared    = sync.OnceValues(startServer)
	databases atomic.Int64
)

// New returns a pool on a fresh, migrated database. Both go when the test ends.
func New(t testing.TB) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(URL(t))
	require.NoError(t, err)
	config.MaxConns = poolSize
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// URL returns the address of a fresh, migrated database, dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	return clone(t, migrated)
}

// EmptyURL is URL without the migrations.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return clone(t, "template0")
}

func clone(t testing.TB, template string) string {
	t.Helper()
	s, err := shared()
	require.NoError(t, err)
	name := fmt.Sprintf("test_%d", databases.Add(1))
	// Not the test's context, which has ended by the time of a clean-up.
	ctx := context.Background()
	_, err = s.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := s.admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
		require.NoError(t, err)
	})
	return s.databaseURL(name)
}
