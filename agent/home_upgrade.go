package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// homeVersion names the layout and the formats of a home's files.
const homeVersion = 2

// upgradeHome brings an earlier release's home up to date, and refuses a later one's.
func (a *Agent) upgradeHome() error {
	path := filepath.Join(a.home, "version")
	text, err := os.ReadFile(path)
	switch found := string(bytes.TrimSpace(text)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil, found == strconv.Itoa(homeVersion):
		return err
	case found == "1":
		if err := a.encryptRecordings(); errors.Is(err, errNoVaultKey) {
			// The keyring may be locked only for now. The rest of the home works, and the next start tries again.
			return nil
		} else if err != nil {
			return fmt.Errorf("encrypt its recordings: %w", err)
		}
	default:
		return fmt.Errorf("its files are of version %.20q, and this program reads version %d: upgrade Wayfare", found, homeVersion)
	}
	return writePrivate(path, fmt.Appendln(nil, homeVersion))
}

// encryptRecordings replaces the plain recordings of version 1. It is safe to interrupt and to run again.
func (a *Agent) encryptRecordings() error {
	return a.locked("recordings", func() error {
		root := filepath.Join(a.home, "recordings")
		names, err := fs.Glob(os.DirFS(root), "*/*.json")
		if err != nil || len(names) == 0 {
			return err
		}
		key, err := vault{a}.recordingsKey()
		if err != nil {
			return err
		}
		for _, name := range names {
			path := filepath.Join(root, name)
			plain, err := os.ReadFile(path)
			// A damaged file could not be learned from, and may still hold a password, so it only goes.
			if err == nil && json.Valid(plain) {
				err = writeSealed(strings.TrimSuffix(path, ".json")+recordingExtension, json.RawMessage(plain), key)
			}
			if err != nil {
				return err
			}
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		return nil
	})
}
