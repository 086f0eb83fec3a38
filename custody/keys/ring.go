// Package keys holds the treasury's keys for the signer. A key is in a file, or in the transit engine of Vault or
// OpenBao, which signs with it and never hands it out.
package keys

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/durable"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Ring is a folder with one file for each key, named for its address. A key can be added while a signer uses the
// ring. That changes nothing by itself: the signer uses only the keys that its statement names.
type Ring struct{ Dir string }

// An entry is a key's file.
type entry struct {
	Private solana.Key  `json:"private,omitempty"`
	Transit *transitKey `json:"transit,omitempty"`
}

// ErrNoKey means that the ring has no key for an address.
var ErrNoKey = errors.New("the signer has no key")

// Add copies a private key into the ring.
func (r Ring) Add(key solana.Key) error { return r.write(key.Address(), entry{Private: key}) }

// Open returns what signs for address. It makes no request.
func (r Ring) Open(address chain.Address) (chain.Signer, error) {
	text, err := os.ReadFile(r.path(address))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w for %s", ErrNoKey, address)
	}
	if err != nil {
		return nil, err
	}
	var found entry
	// The decoder's error could quote the key, so it is not passed on.
	if json.Unmarshal(text, &found) == nil {
		if found.Transit != nil {
			found.Transit.address = address
			return *found.Transit, nil
		}
		if key, err := solana.ParseKey(solana.FormatKey(found.Private)); err == nil && key.Address() == address {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s does not hold the key of %s", r.path(address), address)
}

// Addresses lists the ring's keys.
func (r Ring) Addresses() (addresses []chain.Address, _ error) {
	files, err := os.ReadDir(r.Dir)
	for _, file := range files {
		if address, err := chain.ParseAddress(strings.TrimSuffix(file.Name(), ".json")); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses, err
}

func (r Ring) write(address chain.Address, e entry) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	return durable.WriteFile(r.path(address), text)
}

func (r Ring) path(address chain.Address) string {
	return filepath.Join(r.Dir, address.String()+".json")
}
