package recordings

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
)

// EncryptPlain replaces the plain recordings of version 1. It is safe to interrupt and to run again.
func (st *Store) EncryptPlain() error {
	return st.home.Locked("recordings", func() error {
		root := st.home.Path("recordings")
		names, err := fs.Glob(os.DirFS(root), "*/*.json")
		if err != nil || len(names) == 0 {
			return err
		}
		key, err := st.ensureKey()
		if err != nil {
			return errors.Join(home.ErrUpgradeLater, err)
		}
		for _, name := range names {
			path := filepath.Join(root, name)
			plain, err := os.ReadFile(path)
			// A damaged file is useless for learning, and may still hold a password, so it is deleted without a copy.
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
