// Package vault keeps the user's logins, cookies and signed-in sessions.
//
// The vault is one encrypted file. Its key is kept apart, in the system keyring if there is one, so a copy of
// the file alone gives nothing away. A secret is handed out only for the origin that it was saved for.
// Other parts of the agent get the vault through interfaces of their own, each with only the methods it needs.
package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/signin"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
)

// vaultVersion names the format of vaultContents.
const vaultVersion = 1

// A Vault is the secrets of one home. It is safe for concurrent use.
type Vault struct {
	// WorkFactor, if set, replaces scrypt's default cost for new passphrases. Tests lower it.
	WorkFactor int

	home    *home.Home
	keys    keyStore
	decoded home.DecodedFiles[vaultContents]
	// owner is set before the vault is used.
	owner Owner

	// The rest is known only to this process, and is never saved.
	mu sync.Mutex
	// unlocked holds the owner-only entries whose passphrase was given, by their sealed bytes.
	unlocked map[string]entrySecrets
	// handedOut are the secrets that may have reached a site.
	handedOut map[string]bool
}

// New returns the vault of a home. Neither its file nor the keyring is opened until a secret is needed.
func New(h *home.Home) *Vault { return &Vault{home: h, keys: keyStore{home: h}} }

type vaultContents struct {
	Version int `json:"version"`
	// Entries are by origin.
	Entries map[string]storedEntry `json:"entries"`
	// Cookies are those imported from a browser, by site.
	Cookies map[string][]cookies.Cookie `json:"cookies"`
	// Sessions are by site, then by the way of signing in.
	Sessions map[string]map[string][]byte `json:"sessions"`
	// SignIns are what the user's pages held after signing in, by site.
	SignIns map[string]signin.State `json:"sign_ins,omitempty"`
	// Changes counts the times that a session was ended by a change of secrets.
	Changes int `json:"changes"`

	masker func() *mask.Masker
}

// A storedEntry holds an origin's secrets either directly or, if it is owner-only, encrypted again with the owner's
// passphrase.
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

func (v *Vault) path() string { return v.home.Path("vault.age") }

// contents returns the decrypted vault. It is shared with other callers, and must not be changed.
func (v *Vault) contents() (vaultContents, error) { return v.read(&v.decoded) }

// Secret implements replay.Credentials.
func (v *Vault) Secret(origin, name string) (string, bool, error) {
	contents, err := v.contents()
	if err != nil {
		return "", false, err
	}
	origin = skill.InASCII(origin)
	secrets, err := v.open(origin, contents.Entries[origin])
	value, ok := secrets.Secrets[name]
	// Masking a short password that is also the username would reveal it, wherever the username is shown.
	maskingReveals := value == secrets.Secrets["username"] && len(value) < mask.Distinct
	if ok && name != "username" && !maskingReveals {
		remember(&v.mu, &v.handedOut, value, true)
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

func (v *Vault) read(through *home.DecodedFiles[vaultContents]) (vaultContents, error) {
	contents, err := through.Read(v.path(), v.unseal)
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
		SignIns: map[string]signin.State{}, masker: func() *mask.Masker { return nil },
	}
}

func (v *Vault) unseal(sealed []byte) (vaultContents, error) {
	contents := emptyVault()
	key, err := v.keys.load()
	if err != nil {
		// The error is not wrapped, or a missing key file would be taken for a missing vault, which counts as empty.
		return contents, errors.New(err.Error())
	}
	err = home.DecryptJSON(sealed, key, &contents)
	// Another version may fail to decode, and must still be reported as that.
	versionIsKnown := err == nil || contents.Version != 0
	if versionIsKnown && contents.Version != vaultVersion {
		return contents, fmt.Errorf("it is of version %d, and this program reads version %d: upgrade Wayfare",
			contents.Version, vaultVersion)
	}
	contents.respell()
	contents.masker = sync.OnceValue(func() *mask.Masker { return mask.New(contents.distinctSecrets()...) })
	return contents, err
}

// update saves nothing if change fails.
func (v *Vault) update(change func(*vaultContents) error) error {
	return v.home.Locked("vault", func() error {
		// The vault is read before anything is written, so that one whose key is lost is not replaced. The read
		// bypasses the cache, since change alters what it gets.
		contents, err := v.read(new(home.DecodedFiles[vaultContents]))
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

func (v *Vault) seal(contents vaultContents) error {
	key, err := v.keys.load()
	if errors.Is(err, fs.ErrNotExist) {
		key, err = v.keys.create()
	}
	if err != nil {
		return err
	}
	contents.Version = vaultVersion
	sealed, err := home.EncryptJSON(contents, key.Recipient())
	if err != nil {
		return err
	}
	return home.WritePrivate(v.path(), sealed)
}
