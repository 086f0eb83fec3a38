// Package postgres runs a private PostgreSQL with pgvector on loopback. At most
// one server uses a folder at a time, and whatever it committed is there at the
// next start, however the last run ended.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

const (
	superuser = "wayfare"
	// startLimit leaves room for crash recovery on a slow disk.
	startLimit = 2 * time.Minute
	poll       = 20 * time.Millisecond
	// portAttempts allows for another process taking the free port before the server binds it.
	portAttempts = 3
	// invalidPassword is an SQLSTATE.
	invalidPassword = "28P01"
)

var errExited = errors.New("the server exited")

// Config says where a server keeps its data and how carefully.
type Config struct {
	// Dir is the server's own folder, created if missing.
	Dir string
	// Progress, which may be nil, is written to during the first install.
	Progress io.Writer
	// Durable turns fsync on, so that commits also survive a power cut.
	Durable bool
}

// Server is a running PostgreSQL.
type Server struct {
	// URL connects as the superuser. It holds the password, and its port changes at each start.
	URL string

	process *child.Process
	cluster *cluster
}

// Install installs PostgreSQL if it is missing, and returns the folder of its programs.
func Install(ctx context.Context, progress io.Writer) (binDir string, err error) {
	prefix, err := provision.Conda(ctx, progress, "postgres", "postgresql=18", "pgvector>=0.8")
	if err != nil {
		return "", err
	}
	return filepath.Join(prefix, "bin"), nil
}

// Start returns once the server accepts connections. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Server, error) {
	binDir, err := Install(ctx, config.Progress)
	if err != nil {
		return nil, err
	}
	c, err := openCluster(ctx, binDir, config)
	if err != nil {
		return nil, fmt.Errorf("prepare PostgreSQL: %w", explain(err))
	}
	for range portAttempts {
		var server *Server
		if server, err = launch(ctx, c); err == nil {
			return server, nil
		}
		if !errors.Is(err, errExited) {
			break
		}
	}
	c.close()
	return nil, fmt.Errorf("start PostgreSQL: %w", explain(err))
}

// Stop ends open sessions, shuts the server down cleanly and frees its folder.
// It may be called again.
func (s *Server) Stop() {
	s.process.StopWith(syscall.SIGINT) // SIGTERM would wait for every client to leave.
	s.cluster.close()
}

// Done is closed once the server has ended, by Stop or by a crash.
func (s *Server) Done() <-chan struct{} { return s.process.Done() }

func launch(ctx context.Context, c *cluster) (*Server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.path("postgres.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := c.command("postgres", "-D", c.path(dataDir),
		"--listen_addresses="+address.IP.String(),
		"--port="+strconv.Itoa(address.Port),
		"--unix_socket_directories=",
		"--max_connections=300",
		"--shared_buffers=256MB",
		"--timezone=UTC",
		"--fsync="+strconv.FormatBool(c.Durable),
	)
	cmd.Stdout, cmd.Stderr = log, log
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	location := url.URL{
		Scheme: "postgres", User: url.UserPassword(superuser, c.password),
		Host: address.String(), Path: "/postgres", RawQuery: "sslmode=disable",
	}
	server := &Server{URL: location.String(), process: process, cluster: c}
	if err := server.awaitReady(ctx); err != nil {
		process.StopWith(syscall.SIGINT)
		return nil, fmt.Errorf("%w\n%s ends:\n%s", err, log.Name(), lastLines(log.Name()))
	}
	return server, nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL)
		if err == nil {
			return conn.Close(ctx)
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == invalidPassword {
			return fmt.Errorf("the server refuses the password in %s; restore that file, "+
				"or delete the folder to start empty", s.cluster.path(passwordFile))
		}
		select {
		case <-s.Done():
			return errExited
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(poll):
		}
	}
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func lastLines(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}
