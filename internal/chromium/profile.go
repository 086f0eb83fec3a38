package chromium

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

var (
	cookieFiles = []string{"Default/Cookies", "Default/Network/Cookies"}
	// loginFiles are the parts of a profile that sites keep a login in, and the key to its cookies.
	loginFiles = append([]string{"Local State", "Default/Local Storage", "Default/IndexedDB"}, cookieFiles...)
)

// errSharingViolation is Windows' error for a file that another program holds. Elsewhere no file's read gives the number.
const errSharingViolation = syscall.Errno(32)

// IsLocked reports whether a file could not be read because a running browser holds it, as one on Windows does its cookies.
func IsLocked(err error) bool { return errors.Is(err, errSharingViolation) }

// ErrLocked means that a program other than Wayfare's window holds a profile's files.
var ErrLocked = errors.New("another program has locked the browser's profile")

// spareFolder holds a profile's cookies as they were when its window opened, for as long as that is open.
const spareFolder = "wayfare-spare"

func keepSpareCookies(profile string) error {
	spare := filepath.Join(profile, spareFolder)
	if err := errors.Join(os.RemoveAll(spare), os.MkdirAll(spare, 0o700)); err != nil {
		return fmt.Errorf("make the browser's profile: %w", err)
	}
	return copyFiles(cookieFiles, profile, spare, os.ReadFile)
}

// copyLogins takes no lock, so that any number of browsers can start from a profile whose window is open.
func copyLogins(from, to string, read func(path string) ([]byte, error)) error {
	spare := filepath.Join(from, spareFolder)
	return copyFiles(loginFiles, from, to, func(path string) ([]byte, error) {
		data, err := read(path)
		if _, noWindow := os.Stat(spare); !IsLocked(err) || noWindow != nil {
			return data, err
		}
		name, _ := filepath.Rel(from, path) // The path was made from it.
		return read(filepath.Join(spare, name))
	})
}

func copyFiles(names []string, from, to string, read func(path string) ([]byte, error)) error {
	for _, name := range names {
		err := fs.WalkDir(os.DirFS(from), name, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && entry.Name() != "LOCK" {
				err = copyFile(filepath.Join(from, path), filepath.Join(to, path), read)
			}
			if IsLocked(err) {
				return fmt.Errorf("%w: close the one that has %s open", ErrLocked, filepath.Join(from, path))
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("copy the browser's logins: %w", err)
		}
	}
	return nil
}

// downloadPDFs sets a new profile to save a PDF, since a headless browser's viewer shows it to nobody.
func downloadPDFs(profile string) error {
	folder := filepath.Join(profile, "Default")
	err := os.MkdirAll(folder, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, "Preferences"), []byte(`{"plugins":{"always_open_pdf_externally":true}}`), 0o600)
	}
	if err != nil {
		return fmt.Errorf("make the browser's profile: %w", err)
	}
	return nil
}

func copyFile(from, to string, read func(path string) ([]byte, error)) error {
	data, err := read(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
