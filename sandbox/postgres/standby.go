package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
)

// StartStandby starts a copy of s in a new folder, and returns once s waits for it at every commit.
func (s *Server) StartStandby(ctx context.Context, dir string) (*Server, error) {
	config := s.cluster.Config
	config.Dir = dir
	standby := &cluster{Config: config}
	if err := errors.Join(os.Mkdir(dir, 0o700),
		os.WriteFile(standby.path(passwordFile), []byte(s.cluster.password), 0o600)); err != nil {
		return nil, err
	}
	backup := s.cluster.command("pg_basebackup", "--dbname", s.URL, "--pgdata", standby.path(dataDir),
		"--write-recovery-conf", "--checkpoint", "fast")
	if err := child.Run(ctx, backup); err != nil {
		return nil, fmt.Errorf("copy the primary: %w", err)
	}
	started, err := Start(ctx, config)
	if err != nil {
		return nil, err
	}
	err = s.Set(ctx, "synchronous_standby_names", "*")
	for synchronous := false; err == nil && !synchronous; {
		err = errors.Join(pause.For(ctx, poll),
			s.ask(ctx, `SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')`, &synchronous))
	}
	if err != nil {
		started.Stop()
		return nil, fmt.Errorf("make the standby synchronous: %w", err)
	}
	return started, nil
}

// Set changes a setting of the running server.
func (s *Server) Set(ctx context.Context, name, value string) error {
	var statement string
	if err := s.ask(ctx, `SELECT format('ALTER SYSTEM SET %I = %L', $1::text, $2::text)`, &statement, name, value); err != nil {
		return err
	}
	if err := s.ask(ctx, statement, nil); !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	return s.ask(ctx, `SELECT pg_reload_conf()`, nil)
}

// Promote returns once a standby takes writes.
func (s *Server) Promote(ctx context.Context) error {
	var promoted bool
	if err := s.ask(ctx, `SELECT pg_promote()`, &promoted); err != nil || promoted {
		return err
	}
	return errors.New("the standby was not promoted within a minute")
}

// Kill is kill -9.
func (s *Server) Kill() { s.process.StopWith(syscall.SIGKILL) }

func (s *Server) ask(ctx context.Context, query string, answer any, args ...any) error {
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.QueryRow(ctx, query, args...).Scan(answer)
}
