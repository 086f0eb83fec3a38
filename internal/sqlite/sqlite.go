// Package sqlite opens a database on the user's machine:
// private, durable at each commit, versioned, and shared by several processes.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // The driver.
)

// Open opens the database at path, and applies the migrations that it lacks.
// It refuses a database that a newer program has migrated further.
func Open(ctx context.Context, path string, migrations ...string) (*sql.DB, error) {
	// SQLite would create the file readable by everybody. Closing any descriptor
	// of a file drops the process's locks on it, so an existing one is left alone.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	const options = "?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(extra)"
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+options)
	if err != nil {
		return nil, err
	}
	// Waiting in line for a connection is quicker than SQLite's polling for its lock.
	db.SetMaxOpenConns(1)
	err = Transact(ctx, db, func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return errors.New("a newer version of Wayfare wrote it: upgrade")
		}
		for i, migration := range migrations[version:] {
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migration, version+i+1)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// Transact runs change while holding the database's write lock.
func Transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}
