package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/migrations"
)

func migrateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "migrate",
		Short: "Bring a database to this program's schema, as `serve` does when it starts", Args: cobra.NoArgs}
	database := addSecretURL(cmd, "database-url", "the `URL` of a PostgreSQL with pgvector")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		url, err := database.read()
		if err != nil {
			return err
		}
		db, err := openMigrated(cmd.Context(), url)
		if err != nil {
			return err
		}
		db.Close()
		return a.print(struct {
			Migrated bool `json:"migrated"`
		}{true}, "The database is up to date.")
	}
	return cmd
}

// openMigrated also gives a new database the default policy.
func openMigrated(ctx context.Context, url string) (*pgxpool.Pool, error) {
	db, err := marketplace.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err = migrations.Up(ctx, db); err == nil {
		err = policy.NewStore(db, time.Now).Seed(ctx, policy.Default())
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}
