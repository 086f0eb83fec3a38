package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/natefinch/atomic"

	"github.com/wayfare-market/wayfare/internal/child"
)

const (
	dataDir      = "data"
	passwordFile = "password"
	// lockPatience lets the processes of a killed run finish dying.
	lockPatience = 6 * time.Second
)

// cluster is a locked folder with an initialised database in it.
type cluster struct {
	Config
	binDir   string
	password string
	// lock is inherited by every PostgreSQL process, so it is free only when
	// the owner and all of them are gone.
	lock *os.File
}

func openCluster(ctx context.Context, binDir string, config Config) (*cluster, error) {
	if config.Dir == "" {
		return nil, errors.New("no folder was given")
	}
	var err error
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, err
	}
	c := &cluster{Config: config, binDir: binDir}
	if c.lock, err = os.OpenFile(c.path("postgres.lock"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, err
	}
	if err := c.prepare(ctx); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) path(names ...string) string { return filepath.Join(c.Dir, filepath.Join(names...)) }

func (c *cluster) close() { _ = c.lock.Close() }

func (c *cluster) prepare(ctx context.Context) error {
	if err := c.acquire(ctx); err != nil {
		return err
	}
	_, err := os.Stat(c.path(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		err = c.initialise(ctx)
	}
	if err != nil {
		return err
	}
	password, err := os.ReadFile(c.path(passwordFile))
	if err != nil {
		return fmt.Errorf("%w; restore that file, or delete the folder to start empty", err)
	}
	c.password = strings.TrimSpace(string(password))
	// We hold the lock, so no server is running and this file is stale. PostgreSQL would still refuse to start if the
	// process id in the file were a zombie's, or had been reused.
	return os.RemoveAll(c.path(dataDir, "postmaster.pid"))
}

func (c *cluster) acquire(ctx context.Context) error {
	giveUp := time.After(lockPatience)
	for {
		err := syscall.Flock(int(c.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-giveUp:
			return fmt.Errorf("%s is in use: stop the sandbox that runs there (its database's process id is the "+
				"first line of %s), or choose another folder",
				c.Dir, c.path(dataDir, "postmaster.pid"))
		case <-time.After(poll):
		}
	}
}

// initialise builds the database in a temporary folder and then renames it, so that an interrupted attempt is never
// mistaken for data.
func (c *cluster) initialise(ctx context.Context) error {
	if err := atomic.WriteFile(c.path(passwordFile), strings.NewReader(rand.Text())); err != nil {
		return err
	}
	draft := c.path(dataDir + ".new")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	cmd := c.command("initdb", "--pgdata", draft,
		"--username", superuser, "--pwfile", c.path(passwordFile), "--auth", "scram-sha-256",
		// Key stretching adds no safety to a random password, and slows every connection.
		"--set", "scram_iterations=1",
		// The built-in locale sorts and folds case alike on every machine.
		"--encoding", "UTF8", "--locale", "C", "--locale-provider", "builtin", "--builtin-locale", "C.UTF-8",
	)
	if !c.Durable {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	if err := child.Run(ctx, cmd); err != nil {
		return err
	}
	return os.Rename(draft, c.path(dataDir))
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.binDir, program), args...)
	cmd.Dir = c.Dir
	cmd.Env = []string{"LC_ALL=C", "PATH=/usr/bin:/bin"} // The user's PG* settings are for other servers.
	cmd.ExtraFiles = []*os.File{c.lock}
	cmd.SysProcAttr = processAttributes()
	return cmd
}
