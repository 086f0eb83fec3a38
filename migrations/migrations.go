// Package migrations holds the market's database schema. A program never works
// on a database that a newer one has migrated.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed *.sql
var files embed.FS

// Up brings the database to the schema of this program, River's tables
// included. Programs that start together take turns.
func Up(ctx context.Context, db *pgxpool.Pool) (err error) {
	// The lock has a connection of its own, so that it takes none from a small pool.
	lock, err := pgx.ConnectConfig(ctx, db.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect to the database: %w", err)
	}
	defer func() { err = errors.Join(err, lock.Close(context.WithoutCancel(ctx))) }()
	// A transaction's lock ends with it, also behind a pooler that keeps the session.
	return pgx.BeginFunc(ctx, lock, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('wayfare migrations'))`); err != nil {
			return fmt.Errorf("wait for other migrations: %w", err)
		}
		if err := requireServer(ctx, db); err != nil {
			return err
		}
		return withSchemas(ctx, db, func(s schemas) error {
			if _, err := s.market.Up(ctx); err != nil {
				return fmt.Errorf("migrate the market's tables: %w", err)
			}
			if _, err := s.river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
				return fmt.Errorf("migrate River's tables: %w", err)
			}
			return nil
		})
	})
}

// ErrBehind means that Up would bring the database to this program's schema.
var ErrBehind = errors.New("the database is empty, or older than this program")

// Check fails unless the database has this program's schema. It changes nothing.
func Check(ctx context.Context, db *pgxpool.Pool) error {
	return withSchemas(ctx, db, func(s schemas) error {
		if s.behind {
			return ErrBehind
		}
		return nil
	})
}

type schemas struct {
	market *goose.Provider
	river  *rivermigrate.Migrator[pgx.Tx]
	behind bool
}

// withSchemas calls use unless the database is newer than the program.
func withSchemas(ctx context.Context, db *pgxpool.Pool, use func(schemas) error) (err error) {
	var s schemas
	if s.river, err = rivermigrate.New(riverpgxv5.New(db), nil); err != nil {
		return err
	}
	if s.market, err = goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(db), files); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.market.Close()) }()
	sources, riverSources := s.market.ListSources(), s.river.AllVersions()
	for _, part := range []struct {
		table, column string
		known         int64
	}{
		{"goose_db_version", "version_id", sources[len(sources)-1].Version},
		{"river_migration", "version", int64(riverSources[len(riverSources)-1].Version)},
	} {
		var exists bool
		var applied int64
		err := db.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, part.table).Scan(&exists)
		if err == nil && exists {
			err = db.QueryRow(ctx, `SELECT coalesce(max(`+part.column+`), 0) FROM `+part.table).Scan(&applied)
		}
		if err != nil {
			return fmt.Errorf("read the database's version: %w", err)
		}
		if applied > part.known {
			return fmt.Errorf("the database is newer than this program, which knows version %d of %s and not %d: upgrade wayfared", part.known, part.table, applied)
		}
		s.behind = s.behind || applied < part.known
	}
	return use(s)
}

// requireServer refuses what would migrate, and then fail at the first search.
func requireServer(ctx context.Context, db *pgxpool.Pool) error {
	var postgres, pgvector string
	var recent bool
	if err := db.QueryRow(ctx, `
		SELECT current_setting('server_version'), coalesce(version, 'none'),
			current_setting('server_version_num')::integer >= 160000 AND coalesce(string_to_array(substring(version FROM '^[0-9.]*[0-9]'), '.')::integer[] >= '{0,8}', false)
		FROM (SELECT (SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector') AS version) found`).
		Scan(&postgres, &pgvector, &recent); err != nil {
		return fmt.Errorf("read the server's version: %w", err)
	}
	if !recent {
		return fmt.Errorf("the market needs PostgreSQL 16 and pgvector 0.8, or later: this server is %s, with pgvector %s", postgres, pgvector)
	}
	return nil
}
