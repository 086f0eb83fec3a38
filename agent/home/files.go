package home

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// WritePrivate replaces a file atomically. A new file can be read by its owner alone.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// Locked runs change while no other process or goroutine holds the lock of that name.
func (h *Home) Locked(name string, change func() error) error {
	lock := flock.New(h.Path(name + ".lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", name, err)
	}
	return errors.Join(change(), lock.Unlock())
}

// ReadJSON decodes a file. The error of a missing one is fs.ErrNotExist.
func ReadJSON(path string, into any, options ...json.Options) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(data, into, append([]json.Options{json.DefaultOptionsV1()}, options...)...)
}

// ReplaceUnsynced replaces a file with a value's JSON, and does not wait for the disk. The caller must hold a lock,
// since the temporary file has a fixed name.
func ReplaceUnsynced[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path+".new", data, 0o600)
	}
	if err != nil {
		_ = os.Remove(path + ".new") // The error that matters is the first.
		return err
	}
	return os.Rename(path+".new", path)
}

// FileName returns a safe name that stands for any texts, and does not reveal them.
func FileName(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, " "))))
}
