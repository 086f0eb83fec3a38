package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
)

// Backends are a sandbox's database and chain.
type Backends struct {
	DB     *pgxpool.Pool
	RPCURL string
}

// operatorFile tells the operator's commands where the backends are. It holds the database's password.
const operatorFile = "operator.json"

type addresses struct {
	DatabaseURL string `json:"database_url"`
	RPCURL      string `json:"rpc_url"`
}

type backends struct {
	Backends
	dir      string
	postgres *postgres.Server
	chain    *chain.Chain
}

func startBackends(ctx context.Context, dir string, progress io.Writer) (_ *backends, err error) {
	b := &backends{dir: dir}
	defer func() {
		if err != nil {
			b.stop()
		}
	}()
	database := postgres.Config{Dir: filepath.Join(dir, "postgres"), Progress: progress, Durable: true}
	if b.postgres, err = postgres.Start(ctx, database); err != nil {
		return nil, err
	}
	if b.chain, err = chain.Start(ctx, chain.Config{Dir: filepath.Join(dir, "chain"), Progress: progress}); err != nil {
		return nil, err
	}
	b.RPCURL = b.chain.URL
	if b.DB, err = marketplace.Connect(ctx, b.postgres.URL); err != nil {
		return nil, err
	}
	return b, writeJSON(filepath.Join(dir, operatorFile), addresses{b.postgres.URL, b.RPCURL})
}

func (b *backends) stop() {
	_ = os.Remove(filepath.Join(b.dir, operatorFile))
	if b.DB != nil {
		b.DB.Close()
	}
	if b.chain != nil {
		b.chain.Stop()
	}
	if b.postgres != nil {
		b.postgres.Stop()
	}
}

var errBackendEnded = errors.New("start the sandbox again")

// watch returns a context that also ends when the database or the chain does.
func (b *backends) watch(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-b.postgres.Done():
			cancel(fmt.Errorf("PostgreSQL has stopped; see its log in %s, and %w",
				filepath.Join(b.dir, "postgres"), errBackendEnded))
		case <-b.chain.Done():
			cancel(fmt.Errorf("the chain has stopped; see its log in %s, and %w", filepath.Join(b.dir, "chain"), errBackendEnded))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Attach reaches the backends of the sandbox in dir. If it is not running, they are started until detach is called.
func Attach(ctx context.Context, dir string, progress io.Writer) (_ Backends, detach func(), err error) {
	if _, err := os.Stat(filepath.Join(dir, keysFile)); err != nil {
		return Backends{}, nil, fmt.Errorf("%s %w", dir, ErrNoSandbox)
	}
	unlock, err := lock(dir)
	if errors.Is(err, ErrRunning) {
		running, err := readJSON[addresses](filepath.Join(dir, operatorFile))
		if err != nil {
			return Backends{}, nil, fmt.Errorf("the sandbox is starting or stopping: %w", err)
		}
		db, err := marketplace.Connect(ctx, running.DatabaseURL)
		if err != nil {
			return Backends{}, nil, err
		}
		return Backends{db, running.RPCURL}, db.Close, nil
	}
	if err != nil {
		return Backends{}, nil, err
	}
	b, err := startBackends(ctx, dir, progress)
	if err != nil {
		unlock()
		return Backends{}, nil, err
	}
	return b.Backends, func() { b.stop(); unlock() }, nil
}
