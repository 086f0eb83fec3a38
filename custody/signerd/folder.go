package signerd

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/keys"
	"github.com/wayfare-market/wayfare/internal/durable"
)

// A Folder is where a signer keeps its state, its identity, its token and its keys.
type Folder string

const (
	stateFile    = "state.json"
	identityFile = "identity.key"
	lockFile     = "signer.lock"
	keysFolder   = "keys"

	minTokenBytes = 32
)

// Errors that the operator can mend.
var (
	ErrNoSigner = errors.New("holds no signer")
	ErrExists   = errors.New("holds a signer already")
	ErrRunning  = errors.New("a signer is already running")
)

// Keys are the treasury's keys.
func (f Folder) Keys() keys.Ring { return keys.Ring{Dir: f.path(keysFolder)} }

// Exists reports whether Init has made a signer here.
func (f Folder) Exists() bool {
	_, err := os.Stat(f.path(stateFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Init makes a signer with a new identity and token. The keys that first names must be in Keys.
func (f Folder) Init(first custody.Statement) error {
	if err := f.check(first); err != nil {
		return err
	}
	unlock, err := f.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if f.Exists() {
		return fmt.Errorf("%s %w", f, ErrExists)
	}
	first.Serial = 1
	state, err := json.Marshal(State{Statement: first})
	if err != nil {
		return err
	}
	for _, name := range []string{identityFile, custody.TokenFile} {
		secret := make([]byte, ed25519.SeedSize)
		rand.Read(secret)
		if err := durable.WriteFile(f.path(name), fmt.Appendf(nil, "%x\n", secret)); err != nil {
			return err
		}
	}
	// The state is written last, so an Init that was cut short can be run again.
	return durable.WriteFile(f.path(stateFile), state)
}

// State reads the state, whether or not a signer is running.
func (f Folder) State() (State, error) {
	text, err := f.read(stateFile)
	if err != nil {
		return State{}, err
	}
	return decodeState(text)
}

// Identity is what replicas, the audit and wallets pin.
func (f Folder) Identity() (custody.Identity, error) {
	key, err := f.identityKey()
	if err != nil {
		return custody.Identity{}, err
	}
	return key.Identity(), nil
}

func (f Folder) identityKey() (custody.IdentityKey, error) {
	text, err := f.read(identityFile)
	if err != nil {
		return nil, err
	}
	seed, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged: restore it from a backup", f.path(identityFile))
	}
	return custody.IdentityKey(ed25519.NewKeyFromSeed(seed)), nil
}

func (f Folder) token() (string, error) {
	text, err := f.read(custody.TokenFile)
	token := strings.TrimSpace(string(text))
	if err == nil && len(token) < minTokenBytes {
		err = fmt.Errorf("%s needs at least %d bytes", f.path(custody.TokenFile), minTokenBytes)
	}
	return token, err
}

// check refuses a statement that is not valid, or that would have payments go to an address with no key here.
func (f Folder) check(statement custody.Statement) error {
	if err := statement.Validate(); err != nil {
		return err
	}
	for _, treasury := range statement.Treasuries {
		if _, err := f.Keys().Open(treasury.Address); err != nil {
			return err
		}
	}
	return nil
}

// lock locks the folder. The operating system releases the lock when the process ends, however it ends.
func (f Folder) lock() (unlock func(), err error) {
	l := flock.New(f.path(lockFile))
	held, err := l.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", f, err)
	}
	if !held {
		return nil, fmt.Errorf("%w in %s", ErrRunning, f)
	}
	return func() { _ = l.Unlock() }, nil
}

func (f Folder) read(name string) ([]byte, error) {
	if !f.Exists() {
		return nil, fmt.Errorf("%s %w", f, ErrNoSigner)
	}
	return os.ReadFile(f.path(name))
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }
