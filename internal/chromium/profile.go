package chromium

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// loginFiles are the parts of a profile that sites keep a login in, and the key to its cookies.
var loginFiles = []string{"Local State", "Default/Cookies", "Default/Network/Cookies", "Default/Local Storage", "Default/IndexedDB"}

// copyLogins takes no lock, so that any number of browsers can start from a profile whose window is open.
func copyLogins(from, to string) error {
	for _, name := range loginFiles {
		err := fs.WalkDir(os.DirFS(from), name, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && entry.Name() != "LOCK" {
				err = copyFile(filepath.Join(from, path), filepath.Join(to, path))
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

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
