package vault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/syskey"
)

// A keyStore finds and makes the vault's key.
type keyStore struct {
	home *home.Home
	// testKeyring, if set, takes the place of the system's.
	testKeyring syskey.Keyring

	mu sync.Mutex
	// known avoids asking the keyring twice. Its keys are the key file's text.
	known map[string]*age.X25519Identity
}

// The key file holds the key, or inKeyring and the account under which the keyring has it.
const (
	inKeyring      = "keyring "
	keyringService = "Wayfare vault"
)

// The places of the vault's key.
const (
	KeyNotMade   = "none"
	KeyInKeyring = "keyring"
	KeyInFile    = "file"
)

// KeyPlace says where the vault's key is. It fails if the vault cannot be opened.
func (v *Vault) KeyPlace() (string, error) {
	if _, err := v.contents(); err != nil {
		return "", err
	}
	text, err := os.ReadFile(v.keys.path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return KeyNotMade, nil
	case strings.HasPrefix(string(text), inKeyring):
		return KeyInKeyring, nil
	default:
		return KeyInFile, err
	}
}

func (k *keyStore) path() string { return k.home.Path("vault.key") }

func (k *keyStore) keyring() syskey.Keyring {
	if k.testKeyring != nil {
		return k.testKeyring
	}
	return syskey.System{}
}

func (k *keyStore) load() (*age.X25519Identity, error) {
	saved, err := os.ReadFile(k.path())
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(string(saved))
	if key, known := recall(&k.mu, &k.known, string(saved)); known {
		return key, nil
	}
	if account, elsewhere := strings.CutPrefix(text, inKeyring); elsewhere {
		if text, err = k.keyring().Get(keyringService, account); err != nil {
			// The error is not wrapped, or a keyring's "not found" could be taken for a key that is yet to be made.
			return nil, errors.New(
				"its key is in the system keyring, so unlock that or work from your desktop session: " + err.Error())
		}
	}
	key, err := age.ParseX25519Identity(text)
	if err != nil {
		return nil, fmt.Errorf("%s does not give a key", k.path())
	}
	remember(&k.mu, &k.known, string(saved), key)
	return key, nil
}

// create makes a key. It stores it in the keyring only if the keyring gives it back, and otherwise in the key file.
func (k *keyStore) create() (*age.X25519Identity, error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	text, account := key.String(), rand.Text()
	if !k.temporary() && k.keyring().Set(keyringService, account, text) == nil {
		if back, err := k.keyring().Get(keyringService, account); err == nil && back == text {
			text = inKeyring + account
		}
	}
	return key, home.WritePrivate(k.path(), []byte(text+"\n"))
}

// temporary reports whether the home is in the temporary folder. Such a home gets no keyring entry, which would stay
// there after the home is deleted.
func (k *keyStore) temporary() bool {
	dir, _ := filepath.Abs(k.home.Dir)
	within, err := filepath.Rel(os.TempDir(), dir)
	return k.testKeyring == nil && err == nil && filepath.IsLocal(within)
}
