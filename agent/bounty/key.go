package bounty

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/recordings"
)

// A keyFile holds the key of a workspace's recordings. It is never put in the keyring, where it would stay
// after the workspace is removed.
type keyFile struct{ folder *home.Home }

func (k keyFile) keys() recordings.Keys { return recordings.Keys{Existing: k.load, Ensure: k.ensure} }

func (k keyFile) path() string { return k.folder.Path("vault.key") }

func (k keyFile) load() (*age.X25519Identity, error) {
	text, err := os.ReadFile(k.path())
	if err != nil {
		return nil, err
	}
	return age.ParseX25519Identity(strings.TrimSpace(string(text)))
}

func (k keyFile) ensure() (key *age.X25519Identity, err error) {
	err = k.folder.Locked("vault", func() error {
		if key, err = k.load(); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if key, err = age.GenerateX25519Identity(); err != nil {
			return err
		}
		return home.WritePrivate(k.path(), []byte(key.String()+"\n"))
	})
	return key, err
}
