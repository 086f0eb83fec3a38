package migrations_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/migrations"
)

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := testdb.EmptyURL(t)
	var replicas errgroup.Group
	var db *pgxpool.Pool
	for i := range 6 {
		pool, err := pgxpool.New(t.Context(), url)
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		if db = pool; i == 0 {
			require.ErrorIs(t, migrations.Check(t.Context(), db), migrations.ErrBehind)
		}
		replicas.Go(func() error { return migrations.Up(t.Context(), pool) })
	}
	require.NoError(t, replicas.Wait())
	require.NoError(t, migrations.Check(t.Context(), db))
	var repeats int
	require.NoError(t, db.QueryRow(t.Context(), `SELECT count(*) - count(DISTINCT version_id) FROM goose_db_version`).Scan(&repeats))
	require.Zero(t, repeats)
}

func TestAnOlderProgramRefusesANewerDatabase(t *testing.T) {
	t.Parallel()
	for _, later := range []string{
		`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`,
		`INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		db := testdb.New(t)
		_, err := db.Exec(t.Context(), later)
		require.NoError(t, err)
		require.ErrorContains(t, migrations.Up(t.Context(), db), "newer than this program")
		require.ErrorContains(t, migrations.Check(t.Context(), db), "newer than this program")
	}
}

func TestAnOldPgvectorIsRefused(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	for version, accepted := range map[string]bool{"0.7.4": false, "0.8.0": true, "0.10.1": true, "1.0.0": true, "0.8.1.vendor-1": true} {
		_, err := db.Exec(t.Context(), `UPDATE pg_extension SET extversion = $1 WHERE extname = 'vector'`, version)
		require.NoError(t, err)
		if err = migrations.Up(t.Context(), db); accepted {
			require.NoError(t, err, version)
		} else {
			require.ErrorContains(t, err, "with pgvector "+version)
		}
	}
}
