package chain

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/natefinch/atomic"
)

const (
	// lockPatience is long enough for an adapter to exit, if its parent was killed a moment ago.
	lockPatience = time.Second
	lockPoll     = 20 * time.Millisecond
)

// lockDir creates dir and returns the open file that holds its lock.
func lockDir(ctx context.Context, dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	busy := fmt.Errorf("another chain is running in %s: stop it, or choose another folder", dir)
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, busy)
	defer cancel()
	for {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			lock.Close()
			return nil, fmt.Errorf("lock %s: %w", dir, err)
		}
		select {
		case <-ctx.Done():
			lock.Close()
			return nil, context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

// faucetKey returns the key that mints USDC and holds the SOL. Blockhashes are derived from it too, so that no two
// chains accept each other's transactions.
func faucetKey(dir string) (solana.PrivateKey, error) {
	path := filepath.Join(dir, "faucet.key")
	seed, err := os.ReadFile(path)
	if _, journalErr := os.Stat(filepath.Join(dir, "journal")); errors.Is(err, fs.ErrNotExist) && journalErr != nil {
		seed = make([]byte, ed25519.SeedSize)
		_, _ = rand.Read(seed) // It never fails.
		err = atomic.WriteFile(path, bytes.NewReader(seed))
	}
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return solana.PrivateKey(ed25519.NewKeyFromSeed(seed)), nil
}

// listen returns a listening socket and its address, which it remembers in dir
// so that clients find the chain again after a restart.
func listen(dir, wanted string) (socket *os.File, address string, err error) {
	path := filepath.Join(dir, "address")
	var listener *net.TCPListener
	if wanted != "" {
		listener, err = listenOnLoopback(wanted)
	} else {
		last, _ := os.ReadFile(path)
		if listener, err = listenOnLoopback(string(last)); err != nil {
			listener, err = listenOnLoopback("127.0.0.1:0")
		}
	}
	if err != nil {
		return nil, "", err
	}
	defer listener.Close()
	address = listener.Addr().String()
	if err := atomic.WriteFile(path, strings.NewReader(address)); err != nil {
		return nil, "", err
	}
	socket, err = listener.File()
	return socket, address, err
}

func listenOnLoopback(address string) (*net.TCPListener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%q is not a loopback address, such as 127.0.0.1:8899", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use: stop what listens there, or choose another port", address)
	}
	return listener, err
}
