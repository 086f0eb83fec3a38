package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/internal/syskey"
)

// vaultVersion names the format of vaultContents.
const vaultVersion = 1

// The vault is one encrypted file. Its key is kept apart, so a copy of the vault alone gives nothing away.
type vault struct{ agent *Agent }

type vaultContents struct {
	Version int `json:"version"`
	// Entries are by origin.
	Entries map[string]storedEntry `json:"entries"`
	// Cookies are those imported from a browser, by site.
	Cookies map[string][]cookies.Cookie `json:"cookies"`
	// Sessions are by site, then by the way of signing in.
	Sessions map[string]map[string][]byte `json:"sessions"`
	// Changes counts the times that a session was ended by a change of secrets.
	Changes int `json:"changes"`

	masker func() *mask.Masker
}

// A storedEntry has its secrets in the open, or else sealed with the owner's passphrase.
type storedEntry struct {
	entrySecrets
	Sealed  []byte    `json:"sealed,omitempty"`
	SavedAt time.Time `json:"saved_at"`
	SavedBy string    `json:"saved_by"`
	// HTTPOnly names the saved Cookie header's cookies that the site keeps from scripts, which a header cannot say.
	HTTPOnly map[string]bool `json:"http_only,omitempty"`
}

type entrySecrets struct {
	// Secrets are by name. They include the username and password in use.
	Secrets map[string]string `json:"secrets,omitempty"`
	// Spare holds the passwords of the origin's other accounts, by username.
	Spare map[string]string `json:"spare,omitempty"`
}

// vaultMemory is what a process knows of the vault besides its file. None of it is ever saved.
type vaultMemory struct {
	// These are set before the agent is used. The first three are nil or zero except in tests.
	keyring     syskey.Keyring
	showForm    func(link string) error
	sealingWork int
	owner       Owner

	mu sync.Mutex
	// keys spares asking the keyring twice. They are by the key file's text.
	keys map[string]*age.X25519Identity
	// unlocked holds the owner-only entries whose passphrase was given, by their sealed bytes.
	unlocked map[string]entrySecrets
	// handedOut are the secrets that may have reached a site.
	handedOut map[string]bool
	requests  map[string]*loginForm
}

func (v vault) path() string { return filepath.Join(v.agent.home, "vault.age") }

// contents returns what is shared with other callers, and must not be changed.
func (v vault) contents() (vaultContents, error) { return v.read(&v.agent.vaults) }

// Secret implements replay.Credentials.
func (v vault) Secret(origin, name string) (string, bool, error) {
	contents, err := v.contents()
	if err != nil {
		return "", false, err
	}
	secrets, err := v.open(origin, contents.Entries[origin])
	value, ok := secrets.Secrets[name]
	if ok && name != "username" && (value != secrets.Secrets["username"] || len(value) >= mask.Distinct) {
		remember(&v.agent.memory.mu, &v.agent.memory.handedOut, value, true)
	}
	return value, ok, err
}

func remember[T any](mu *sync.Mutex, known *map[string]T, key string, value T) {
	mu.Lock()
	defer mu.Unlock()
	if *known == nil {
		*known = map[string]T{}
	}
	(*known)[key] = value
}

func recall[T any](mu *sync.Mutex, known *map[string]T, key string) (T, bool) {
	mu.Lock()
	defer mu.Unlock()
	value, ok := (*known)[key]
	return value, ok
}

func (v vault) read(through *decodedFiles[vaultContents]) (vaultContents, error) {
	contents, err := through.read(v.path(), v.unseal)
	if errors.Is(err, fs.ErrNotExist) {
		return emptyVault(), nil
	}
	if err != nil {
		return emptyVault(), fmt.Errorf("open the vault %s: %w", v.path(), err)
	}
	return contents, nil
}

func emptyVault() vaultContents {
	return vaultContents{
		Entries: map[string]storedEntry{}, Cookies: map[string][]cookies.Cookie{}, Sessions: map[string]map[string][]byte{},
		masker: func() *mask.Masker { return nil },
	}
}

func (v vault) unseal(sealed []byte) (vaultContents, error) {
	contents := emptyVault()
	key, err := v.key()
	if err != nil {
		// Not wrapped: a missing key must not pass for a missing vault.
		return contents, errors.New(err.Error())
	}
	err = decryptJSON(sealed, key, &contents)
	if contents.Version != vaultVersion && (err == nil || contents.Version != 0) {
		return contents, fmt.Errorf("it is of version %d, and this program reads version %d: upgrade Wayfare", contents.Version, vaultVersion)
	}
	contents.masker = sync.OnceValue(func() *mask.Masker { return mask.New(contents.distinctSecrets()...) })
	return contents, err
}

// update saves nothing if change fails.
func (v vault) update(change func(*vaultContents) error) error {
	return v.agent.locked("vault", func() error {
		// Reading comes first: a vault whose key is lost must not be replaced. The copy is our own to change.
		contents, err := v.read(new(decodedFiles[vaultContents]))
		if err != nil {
			return err
		}
		if err := change(&contents); err != nil {
			return err
		}
		if err := v.seal(contents); err != nil {
			return fmt.Errorf("save the vault: %w", err)
		}
		return nil
	})
}

func (v vault) seal(contents vaultContents) error {
	key, err := v.key()
	if errors.Is(err, fs.ErrNotExist) {
		key, err = v.newKey()
	}
	if err != nil {
		return err
	}
	contents.Version = vaultVersion
	sealed, err := encryptJSON(contents, key.Recipient())
	if err != nil {
		return err
	}
	return writePrivate(v.path(), sealed)
}

func encryptJSON[T any](value T, to age.Recipient) ([]byte, error) {
	var sealed bytes.Buffer
	plain, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(plain).Encode(value), plain.Close())
	return sealed.Bytes(), err
}

func decryptJSON[T any](sealed []byte, key age.Identity, into *T) error {
	plain, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(plain)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
