// Package provision installs what Wayfare needs into the user's cache folder.
// An install is either complete or done again from nothing, however many
// processes ask for it and wherever one of them is killed.
package provision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// marker is the file whose presence says that an install is complete.
	marker   = ".installed"
	lockPoll = 100 * time.Millisecond
)

// Cache returns the absolute path of the cache folder, which it creates:
// WAYFARE_CACHE, or else "wayfare" in the user's cache folder.
func Cache() (string, error) {
	dir := os.Getenv("WAYFARE_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("find the cache folder: %w; set WAYFARE_CACHE to a folder you can write", err)
		}
		dir = filepath.Join(base, "wayfare")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("create the cache folder: %w; set WAYFARE_CACHE to a folder you can write", err)
	}
	return filepath.Abs(dir)
}

// Once returns the folder that holds one version of name, first calling install
// to fill it if no call has succeeded yet. install gets the folder empty and at
// its final path, so what it writes may refer to that path. The version is any
// text that changes when the contents should, such as a lock file.
func Once(ctx context.Context, name, version string, install func(dir string) error) (dir string, err error) {
	cache, err := Cache()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256([]byte(version))
	dir = filepath.Join(cache, fmt.Sprintf("%s-%x", name, digest[:6]))
	if installed(dir) {
		return dir, nil
	}

	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return "", fmt.Errorf("wait to install %s: %w", name, err)
	}
	defer lock.Close()
	if installed(dir) {
		return dir, nil
	}
	if err := fill(dir, install); err != nil {
		_ = os.RemoveAll(dir) // Only to free the space: the next attempt clears it too.
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	return dir, nil
}

func installed(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

func fill(dir string, install func(dir string) error) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := install(dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o644)
}
