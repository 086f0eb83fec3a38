// Package datasette runs Datasette, a third party's web application, unchanged
// and on loopback. Its data is invented, and known here, so answers can be checked.
package datasette

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

const (
	// TablePath is the page of the searchable table.
	TablePath = "/nursery/plants"

	startTimeout = time.Minute
)

// Install puts Datasette in the cache folder, unless it is there.
func Install(ctx context.Context, progress io.Writer) error {
	_, err := Python(ctx, progress)
	return err
}

// Python installs Datasette if need be, and returns the interpreter that has it.
func Python(ctx context.Context, progress io.Writer) (string, error) {
	prefix, err := provision.Conda(ctx, progress, "datasette", "datasette=0.65.2", "python=3.12")
	return filepath.Join(prefix, "bin", "python"), err
}

// A Server is a running Datasette.
type Server struct {
	*child.Process
	// URL is its origin.
	URL string
	log string
}

// Start installs Datasette if need be, seeds a new database in dir and serves it on a free port.
func Start(ctx context.Context, dir string, progress io.Writer) (*Server, error) {
	bin, err := Python(ctx, progress)
	if err != nil {
		return nil, err
	}
	database := filepath.Join(dir, "nursery.db")
	if err := seed(ctx, bin, database); err != nil {
		return nil, fmt.Errorf("seed Datasette: %w", err)
	}
	s := &Server{log: filepath.Join(dir, "datasette.log")}
	log, err := os.Create(s.log)
	if err != nil {
		return nil, fmt.Errorf("start Datasette: %w", err)
	}
	defer func() { _ = log.Close() }()
	// -I keeps the user's own Python packages out, and -u writes the log at once.
	cmd := exec.Command(bin, "-I", "-u", "-m", "datasette", "serve", database, "--host", "127.0.0.1", "--port", "0")
	cmd.Stdout, cmd.Stderr = log, log
	if s.Process, err = child.Start(cmd); err != nil {
		return nil, fmt.Errorf("start Datasette: %w", err)
	}
	if err := s.awaitAddress(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start Datasette: %w", err)
	}
	return s, nil
}

func seed(ctx context.Context, python, database string) error {
	if err := os.MkdirAll(filepath.Dir(database), 0o700); err != nil {
		return err
	}
	if err := os.RemoveAll(database); err != nil {
		return err
	}
	rows, err := json.Marshal(Plants())
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, python, "-I", "-c", seedProgram, database)
	cmd.Stdin = bytes.NewReader(rows)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

var (
	listening = regexp.MustCompile(`running on (http://127\.0\.0\.1:\d+) `)
	served    = regexp.MustCompile(`"GET (\S+) HTTP/`)
)

func (s *Server) awaitAddress(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for ended := false; ; {
		log, err := os.ReadFile(s.log)
		if err != nil {
			return err
		}
		if ended {
			return fmt.Errorf("it ended early:\n%s", log)
		}
		if match := listening.FindSubmatch(log); match != nil {
			s.URL = string(match[1])
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Done():
			ended = true
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Requests returns the path and query of each GET in the server's own log, in order.
func (s *Server) Requests() ([]string, error) {
	log, err := os.ReadFile(s.log)
	if err != nil {
		return nil, fmt.Errorf("read Datasette's log: %w", err)
	}
	var requests []string
	for _, match := range served.FindAllSubmatch(log, -1) {
		requests = append(requests, string(match[1]))
	}
	return requests, nil
}
