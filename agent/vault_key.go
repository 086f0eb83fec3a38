package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/internal/syskey"
)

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

// VaultKey says where the vault's key is. It fails if the vault cannot be opened.
func (a *Agent) VaultKey() (string, error) {
	if _, err := (vault{a}).contents(); err != nil {
		return "", err
	}
	text, err := os.ReadFile(vault{a}.keyPath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return KeyNotMade, nil
	case strings.HasPrefix(string(text), inKeyring):
		return KeyInKeyring, nil
	default:
		return KeyInFile, err
	}
}

func (v vault) keyPath() string { return filepath.Join(v.agent.home, "vault.key") }

func (v vault) keyring() syskey.Keyring {
	if v.agent.memory.keyring != nil {
		return v.agent.memory.keyring
	}
	return syskey.System{}
}

func (v vault) key() (*age.X25519Identity, error) {
	saved, err := os.ReadFile(v.keyPath())
	if err != nil {
		return nil, err
	}
	memory, text := &v.agent.memory, strings.TrimSpace(string(saved))
	if key, known := recall(&memory.mu, &memory.keys, string(saved)); known {
		return key, nil
	}
	if account, elsewhere := strings.CutPrefix(text, inKeyring); elsewhere {
		if text, err = v.keyring().Get(keyringService, account); err != nil {
			// Not wrapped: no fault of the keyring may pass for a key that is yet to be made.
			return nil, errors.New("its key is in the system keyring, so unlock that or work from your desktop session: " + err.Error())
		}
	}
	key, err := age.ParseX25519Identity(text)
	if err != nil {
		return nil, fmt.Errorf("%s does not give a key", v.keyPath())
	}
	remember(&memory.mu, &memory.keys, string(saved), key)
	return key, nil
}

// newKey trusts the keyring only once it has given the key back.
func (v vault) newKey() (*age.X25519Identity, error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	text, account := key.String(), rand.Text()
	if !v.temporary() && v.keyring().Set(keyringService, account, text) == nil {
		if back, err := v.keyring().Get(keyringService, account); err == nil && back == text {
			text = inKeyring + account
		}
	}
	return key, writePrivate(v.keyPath(), []byte(text+"\n"))
}

// temporary reports a home that will be thrown away, and would leave its key in the keyring for good.
func (v vault) temporary() bool {
	home, _ := filepath.Abs(v.agent.home)
	within, err := filepath.Rel(os.TempDir(), home)
	return v.agent.workshop != nil || v.agent.memory.keyring == nil && err == nil && filepath.IsLocal(within)
}
