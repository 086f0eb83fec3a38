package agent

import (
	"bytes"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// writePrivate replaces a file whole. A new file can be read by its owner alone.
func writePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// locked runs change while no other process or goroutine holds the lock of that name.
func (a *Agent) locked(name string, change func() error) error {
	lock := flock.New(filepath.Join(a.home, name+".lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", name, err)
	}
	return errors.Join(change(), lock.Unlock())
}

func readJSON(path string, into any, options ...json.Options) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(data, into, append([]json.Options{json.DefaultOptionsV1()}, options...)...)
}
