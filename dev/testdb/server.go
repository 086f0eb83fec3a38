package testdb

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
)

// migrated names the database that tests get copies of.
const migrated = "migrated"

// sweep waits for its input to close, which happens when the test binary ends
// by any cause, a panic or a timeout included. It then stops the server, where
// the kernel has not, and removes the folder $1.
const sweep = `
read -r _
pidfile="$1/data/postmaster.pid"
read -r pid <"$pidfile" && kill -QUIT "$pid"
tries=100
while [ -e "$pidfile" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
rm -rf "$1"`

type server struct {
	admin    *pgxpool.Pool
	location url.URL
	// lifeline is the sweeper's input, held so that it is never collected and closed.
	lifeline io.Closer
}

func startServer() (*server, error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wayfare-testdb-")
	if err != nil {
		return nil, err
	}
	lifeline, err := sweepAtExit(dir)
	if err != nil {
		return nil, fmt.Errorf("arrange to remove %s: %w", dir, err)
	}
	running, err := postgres.Start(ctx, postgres.Config{Dir: dir, Progress: os.Stderr})
	if err != nil {
		return nil, err
	}
	location, err := url.Parse(running.URL)
	if err != nil {
		return nil, err
	}
	admin, err := pgxpool.New(ctx, running.URL)
	if err != nil {
		return nil, err
	}
	s := &server{admin: admin, location: *location, lifeline: lifeline}
	if err := s.createTemplate(ctx); err != nil {
		return nil, fmt.Errorf("migrate the test database: %w", err)
	}
	return s, nil
}

func sweepAtExit(dir string) (lifeline io.Closer, err error) {
	cmd := exec.Command("/bin/sh", "-c", sweep, "sweep", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Out of Ctrl-C's reach.
	if lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return lifeline, cmd.Start()
}

func (s *server) createTemplate(ctx context.Context) error {
	if _, err := s.admin.Exec(ctx, "CREATE DATABASE "+migrated); err != nil {
		return err
	}
	pool, err := pgxpool.New(ctx, s.databaseURL(migrated))
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrations.Up(ctx, pool)
}

func (s *server) databaseURL(name string) string {
	location := s.location
	location.Path = "/" + name
	return location.String()
}
