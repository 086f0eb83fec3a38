// Package migrations holds the market's database schema.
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
	// The lock lives as long as its own connection, so a crash releases it.
	lock, err := pgx.ConnectConfig(ctx, db.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect to the database: %w", err)
	}
	defer func() { err = errors.Join(err, lock.Close(context.WithoutCancel(ctx))) }()
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_lock(hashtext('wayfare migrations'))`); err != nil {
		return fmt.Errorf("wait for other migrations: %w", err)
	}
	if err := migrateMarket(ctx, db); err != nil {
		return fmt.Errorf("migrate the market's tables: %w", err)
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(db), nil)
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate River's tables: %w", err)
	}
	return nil
}

func migrateMarket(ctx context.Context, db *pgxpool.Pool) (err error) {
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(db), files)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, provider.Close()) }()
	_, err = provider.Up(ctx)
	return err
}
