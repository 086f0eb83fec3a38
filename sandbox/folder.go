package sandbox

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/wayfare-market/wayfare/x402/solana"
)

// lock locks the folder. The operating system releases the lock when the process ends, however it ends.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	l := flock.New(filepath.Join(dir, "sandbox.lock"))
	held, err := l.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	if !held {
		return nil, fmt.Errorf("%w in %s", ErrRunning, dir)
	}
	return func() { _ = l.Unlock() }, nil
}

// keysFile holds test keys only.
const keysFile = "keys.json"

type keys struct {
	Treasury solana.Key `json:"treasury"`
	FeePayer solana.Key `json:"fee_payer"`
	Quote    []byte     `json:"quote"`
}

func loadKeys(dir string) (keys, error) {
	path := filepath.Join(dir, keysFile)
	k, err := readJSON[keys](path)
	if !errors.Is(err, fs.ErrNotExist) {
		return k, err
	}
	k = keys{Treasury: solana.NewKey(), FeePayer: solana.NewKey(), Quote: []byte(rand.Text() + rand.Text())}
	return k, writeJSON(path, k)
}

func readJSON[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		return value, fmt.Errorf("read %s: %w", path, err)
	}
	return value, nil
}

// writeJSON replaces a file whole. Only its owner can read a new one.
func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(append(text, '\n')))
}
