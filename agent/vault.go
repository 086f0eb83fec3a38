package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/skill"
)

// SetLogin saves the login for an origin. The username may be empty.
func (a *Agent) SetLogin(origin, username, password string) error {
	return vault{a}.set(origin, map[string]string{"username": username, "password": password})
}

// SetSecret saves a value that skills name as ${vault.NAME}, such as an API key.
func (a *Agent) SetSecret(origin, name, value string) error {
	return vault{a}.set(origin, map[string]string{name: value})
}

// The vault is one encrypted file. Its key is a second private file, so a copy
// of the vault alone gives nothing away.
type vault struct{ agent *Agent }

type vaultContents struct {
	// Secrets are by origin, then name.
	Secrets map[string]map[string]string `json:"secrets"`
	// Sessions are by site, then by the way of signing in.
	Sessions map[string]map[string][]byte `json:"sessions"`
	// Changes counts the times that secrets were set.
	Changes int `json:"changes"`
}

func (v vault) path() string    { return filepath.Join(v.agent.home, "vault.age") }
func (v vault) keyPath() string { return filepath.Join(v.agent.home, "vault.key") }

func (v vault) set(rawOrigin string, secrets map[string]string) error {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil {
		return err
	}
	site, _ := skill.SiteOf(origin)
	return v.update(func(c *vaultContents) {
		if c.Secrets[origin] == nil {
			c.Secrets[origin] = map[string]string{}
		}
		maps.Copy(c.Secrets[origin], secrets)
		// A kept session would go on acting as the previous account.
		delete(c.Sessions, site)
		c.Changes++
	})
}

// Secret implements replay.Credentials.
func (v vault) Secret(origin, name string) (string, bool, error) {
	contents, err := v.read(&v.agent.vaults)
	value, ok := contents.Secrets[origin][name]
	return value, ok, err
}

// sessions keeps the sessions of one run. It drops a session whose login was
// replaced while the run was signing in, which would act as the previous account.
type sessions struct {
	vault
	// logins is the vault's count of changes when the run began.
	logins int
}

func (v vault) sessions() sessions {
	// An unreadable vault fails the run when it needs a secret.
	contents, _ := v.read(&v.agent.vaults)
	return sessions{v, contents.Changes}
}

// LoadSession implements replay.Sessions.
func (s sessions) LoadSession(site, key string) ([]byte, error) {
	contents, err := s.read(&s.agent.vaults)
	return contents.Sessions[site][key], err
}

// SaveSession implements replay.Sessions.
func (s sessions) SaveSession(site, key string, session []byte) error {
	return s.update(func(c *vaultContents) {
		if c.Changes != s.logins {
			return
		}
		if c.Sessions[site] == nil {
			c.Sessions[site] = map[string][]byte{}
		}
		c.Sessions[site][key] = session
	})
}

func (v vault) read(through *decodedFiles[vaultContents]) (vaultContents, error) {
	contents, err := through.read(v.path(), v.unseal)
	if errors.Is(err, fs.ErrNotExist) {
		return emptyVault(), nil
	}
	if err != nil {
		return contents, fmt.Errorf("open the vault %s: %w", v.path(), err)
	}
	return contents, nil
}

func emptyVault() vaultContents {
	return vaultContents{Secrets: map[string]map[string]string{}, Sessions: map[string]map[string][]byte{}}
}

func (v vault) unseal(sealed []byte) (vaultContents, error) {
	contents := emptyVault()
	key, err := v.key()
	if err != nil {
		// Not wrapped: a missing key must not pass for a missing vault.
		return contents, errors.New(err.Error())
	}
	plain, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return contents, err
	}
	data, err := io.ReadAll(plain)
	if err == nil {
		err = json.Unmarshal(data, &contents)
	}
	return contents, err
}

func (v vault) key() (*age.X25519Identity, error) {
	text, err := os.ReadFile(v.keyPath())
	if err != nil {
		return nil, err
	}
	return age.ParseX25519Identity(strings.TrimSpace(string(text)))
}

func (v vault) update(change func(*vaultContents)) error {
	return v.agent.locked("vault", func() error {
		// Reading comes first: a vault whose key is lost must not be replaced. The copy is our own to change.
		contents, err := v.read(new(decodedFiles[vaultContents]))
		if err != nil {
			return err
		}
		change(&contents)
		if err := v.seal(contents); err != nil {
			return fmt.Errorf("save the vault: %w", err)
		}
		return nil
	})
}

func (v vault) seal(contents vaultContents) error {
	key, err := v.key()
	if errors.Is(err, fs.ErrNotExist) {
		if key, err = age.GenerateX25519Identity(); err == nil {
			err = writePrivate(v.keyPath(), []byte(key.String()+"\n"))
		}
	}
	if err != nil {
		return err
	}
	var sealed bytes.Buffer
	plain, err := age.Encrypt(&sealed, key.Recipient())
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(plain).Encode(contents), plain.Close()); err != nil {
		return err
	}
	return writePrivate(v.path(), sealed.Bytes())
}
