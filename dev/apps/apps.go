// Package apps installs other people's web applications, seeds them with invented data, and serves them on loopback.
//
// The applications are unchanged, and know nothing of Wayfare. An installation keeps everything in its own folder, so
// several of one product can run at once, each with its own data and account.
package apps

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	host         = "127.0.0.1"
	startTimeout = 3 * time.Minute
	logTailBytes = 2000
)

// A Product is an application that can be installed.
type Product struct {
	Name string
	// PasswordOnly is set if its sign-in takes the first account's password, and no username.
	PasswordOnly bool
	// install puts the product in the cache, unless it is there, and returns the folder of its programs.
	install func(ctx context.Context, progress io.Writer) (binDir string, err error)
	// prepare writes an installation's files, and returns the command that serves it.
	prepare func(ctx context.Context, in *Installation) (*exec.Cmd, error)
	// seedLive adds the data that can only go in through the running server. It may be nil.
	seedLive func(ctx context.Context, in *Installation) error
	// lookUp serves Installation.LookUp. It is nil for a product that stores nothing for its users.
	lookUp func(ctx context.Context, in *Installation, query string) (string, error)
}

// A Config describes one installation.
type Config struct {
	// Dir must be empty or absent.
	Dir  string
	Data Data
	// Port defaults to a free one.
	Port int
	// PublicURL is the origin at which users reach it, if that is a proxy's.
	PublicURL string
	// Furnished fills more of the product's pages, where its comment says so. It takes longer to start.
	Furnished bool
}

// An Installation is a running product.
type Installation struct {
	*child.Process
	Config
	// URL is the origin on which it listens.
	URL     string
	binDir  string
	product Product
}

// LookUp returns what the product has stored, from its own API or files. Each product's comment says what a query is.
func (in *Installation) LookUp(ctx context.Context, query string) (string, error) {
	if in.product.lookUp == nil {
		return "", fmt.Errorf("%s stores nothing for its users", in.product.Name)
	}
	return in.product.lookUp(ctx, in, query)
}

// Start installs the product if need be, and returns once a new installation is seeded and answers.
func (p Product) Start(ctx context.Context, config Config, progress io.Writer) (_ *Installation, err error) {
	in := &Installation{Config: config, product: p}
	if in.binDir, err = p.install(ctx, progress); err != nil {
		return nil, err
	}
	if err := p.serve(ctx, in); err != nil {
		if in.Process != nil {
			in.Stop()
		}
		log, _ := os.ReadFile(in.logPath()) // There is none if the server was never started.
		return nil, fmt.Errorf("start %s: %w\n%s", p.Name, err, log[max(0, len(log)-logTailBytes):])
	}
	return in, nil
}

func (p Product) serve(ctx context.Context, in *Installation) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if in.Port == 0 {
		if in.Port, err = FreePort(ctx); err != nil {
			return err
		}
	}
	in.URL = "http://" + Address(in.Port)
	in.PublicURL = cmp.Or(in.PublicURL, in.URL)
	if err := os.MkdirAll(in.Dir, 0o700); err != nil {
		return err
	}
	server, err := p.prepare(ctx, in)
	if err != nil {
		return err
	}
	log, err := os.Create(in.logPath())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	server.Stdout, server.Stderr = log, log
	if in.Process, err = child.Start(server); err != nil {
		return err
	}
	if err := AwaitAnswer(ctx, in.Process, in.URL); err != nil || p.seedLive == nil {
		return err
	}
	return p.seedLive(ctx, in)
}

// Address is the loopback address of a port.
func Address(port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// FreePort returns a loopback port on which nothing listens now.
func FreePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Address(0))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// AwaitAnswer waits until a server that has just been started answers a GET of url without an error status.
func AwaitAnswer(ctx context.Context, server *child.Process, url string) error {
	client := NewClient(url)
	defer client.Close()
	for {
		_, err := client.Get(ctx, "", nil)
		if err == nil {
			return nil
		}
		select {
		case <-server.Done():
			return fmt.Errorf("it ended before it answered: %w", cmp.Or(server.Wait(), err))
		default:
		}
		if pause.For(ctx, 50*time.Millisecond) != nil {
			return fmt.Errorf("it did not answer: %w", err)
		}
	}
}

func (in *Installation) logPath() string { return in.path("server.log") }

func (in *Installation) path(names ...string) string {
	return filepath.Join(in.Dir, filepath.Join(names...))
}

// write saves a file under the installation's folder.
func (in *Installation) write(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(in.path(name)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(in.path(name), []byte(text), 0o600)
}

// command runs one of the product's programs. It inherits no settings, so the user's own set-up of the same product is
// neither read nor changed.
func (in *Installation) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(in.binDir, program), args...)
	cmd.Dir = in.Dir
	cmd.Env = []string{"HOME=" + in.Dir, "LANG=C.UTF-8", "PATH=" + in.binDir + string(os.PathListSeparator) + os.Getenv("PATH")}
	return cmd
}

// runPython runs a program in the product's own Python. It finds the data in the variables repairs and accounts.
func (in *Installation) runPython(ctx context.Context, program string, args ...string) error {
	data, err := json.Marshal(struct {
		Repairs  []Repair  `json:"repairs"`
		Accounts []Account `json:"accounts"`
	}{in.Data.Repairs, in.Data.Accounts()})
	if err != nil {
		return err
	}
	const prelude = "import json, sys\nglobals().update(json.load(sys.stdin))\n"
	cmd := in.command("python", append([]string{"-c", prelude + program}, args...)...)
	cmd.Stdin = bytes.NewReader(data)
	return child.Run(ctx, cmd)
}

// output runs one of the product's programs, and returns what it printed.
func (in *Installation) output(ctx context.Context, program string, args ...string) (string, error) {
	var printed strings.Builder
	cmd := in.command(program, args...)
	cmd.Stdout = &printed
	err := child.Run(ctx, cmd)
	return printed.String(), err
}

// sqliteFile is the lookUp of a product in Python that keeps its data in this file. The query is SQL.
func sqliteFile(name string) func(context.Context, *Installation, string) (string, error) {
	const program = `
import sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]):
    print(*row)
`
	return func(ctx context.Context, in *Installation, query string) (string, error) {
		return in.output(ctx, "python", "-c", program, name, query)
	}
}
