// Package files decides which of the machine's files a run or a page may upload, and where it may save a download.
//
// The person, on the command line, may name any path. Any other caller may be a model that a page has misled, so it
// stays within the folders that the person has allowed. It may also save, but not read, in the one folder of the
// agent's home that is meant for files.
package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
)

var errNotOrdinary = errors.New("the path is not that of an ordinary file")

// Anywhere is the person's own access.
type Anywhere struct{}

// Open implements replay.Files.
func (Anywhere) Open(path string) (*os.File, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNotOrdinary
	}
	return os.Open(path)
}

// OpenFolder implements replay.Files.
func (Anywhere) OpenFolder(path string) (*os.Root, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", path)
	}
	return os.OpenRoot(path)
}

// Allowed is the access of a model or a program.
type Allowed struct {
	// Folders are open, with all that is below them, except for hidden files and folders.
	Folders []string
	// Home is the agent's home. It is closed even if it lies in one of Folders, unless that is its OwnFolder.
	Home string
}

// Open implements replay.Files.
func (a Allowed) Open(path string) (*os.File, error) {
	root, below, err := a.locate(path, a.Folders)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(below); err == nil && !info.Mode().IsRegular() {
		return nil, errNotOrdinary
	}
	return root.Open(below)
}

// OpenFolder implements replay.Files.
func (a Allowed) OpenFolder(path string) (*os.Root, error) {
	root, below, err := a.locate(path, append([]string{OwnFolder(a.Home)}, a.Folders...))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(below); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", path)
	}
	return root.OpenRoot(below)
}

// locate follows a path's links, and returns the allowed folder that it then lies in, with the way from there. Opening
// it through that root keeps it inside even if a link is changed meanwhile.
func (a Allowed) locate(path string, folders []string) (root *os.Root, below string, _ error) {
	if len(folders) == 0 {
		return nil, "", replay.ErrFolderNotAllowed
	}
	if !filepath.IsAbs(path) {
		return nil, "", errors.New("the path must be absolute")
	}
	// A missing path is refused in the same words as a forbidden one, so that no caller can map the machine.
	refusal := fmt.Errorf("%w, is hidden, or does not exist", replay.ErrFolderNotAllowed)
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, "", refusal
	}
	for _, folder := range folders {
		if a.isInHome(resolved) && filepath.Clean(folder) != OwnFolder(a.Home) {
			continue
		}
		if folder, err = filepath.EvalSymlinks(folder); err != nil {
			continue
		}
		if below, err = filepath.Rel(folder, resolved); err == nil && filepath.IsLocal(below) && !isHidden(below) {
			root, err = os.OpenRoot(folder)
			return root, below, err
		}
	}
	return nil, "", refusal
}

// isHidden reports whether a relative path goes through a name such as .ssh, .git or .env, where secrets are kept.
func isHidden(below string) bool {
	return below != "." && strings.Contains("/"+filepath.ToSlash(below), "/.")
}

// isInHome compares folders and not their names, since a file system may ignore letter case.
func (a Allowed) isInHome(resolved string) bool {
	home, err := os.Stat(a.Home)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	for path, previous := resolved, ""; path != previous; path, previous = filepath.Dir(path), path {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, home) {
			return true
		}
	}
	return false
}
