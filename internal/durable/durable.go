// Package durable writes files that survive a loss of power.
package durable

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"
)

// WriteFile replaces a file whole, and returns once the change is on the disk. Only its owner can read a new file.
func WriteFile(path string, text []byte) error {
	if err := atomic.WriteFile(path, bytes.NewReader(text)); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// The rename was written through, and a folder cannot be synced there.
		return nil
	}
	// The file's content is synced, but its name is not until its folder is.
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
