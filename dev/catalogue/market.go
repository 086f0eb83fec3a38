package catalogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A Market is a running sandbox, with the programs that use it.
type Market struct {
	// Bin holds wayfare and wayfared, and Browser is the path of Chromium.
	Bin, Browser string
	// Dir is the sandbox's folder, and URL its market_url.
	Dir, URL string
}

// ReadSandbox returns the addresses of the sandbox in a folder. The error is fs.ErrNotExist unless it is ready.
func ReadSandbox(dir string) (urls api.Sandbox, _ error) {
	ready, err := os.ReadFile(filepath.Join(dir, "sandbox.json"))
	if err != nil {
		return urls, fmt.Errorf("no sandbox is running in %s: %w", dir, err)
	}
	return urls, json.Unmarshal(ready, &urls)
}

// AwaitSandbox waits for a sandbox that has just been started. It has no time limit, since a first start downloads for
// as long as the network takes.
func AwaitSandbox(ctx context.Context, sandbox *child.Process, dir string) (api.Sandbox, error) {
	for {
		if urls, err := ReadSandbox(dir); !errors.Is(err, fs.ErrNotExist) {
			return urls, err
		}
		select {
		case <-sandbox.Done():
			return api.Sandbox{}, errors.New("the sandbox ended before it was ready; its reason is above")
		default:
		}
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return api.Sandbox{}, err
		}
	}
}

// NewCustomer returns a user of wayfare with a new home in dir, and a wallet that the faucet has funded.
func (m Market) NewCustomer(ctx context.Context, dir string) (User, error) {
	u := User{program: filepath.Join(m.Bin, "wayfare"), settings: []string{
		"WAYFARE_HOME=" + dir, "WAYFARE_MARKET=" + m.URL, "WAYFARE_CHROMIUM=" + m.Browser, "WAYFARE_KEYRING=off",
	}}
	wallet, err := Ask[struct{ Address string }](ctx, u, "", "wallet", "create")
	u.Wallet = wallet.Address
	return u, cmp.Or(err, u.Do(ctx, "", "wallet", "use-sandbox"))
}

func (m Market) vouch(ctx context.Context, origin string) error {
	return User{program: filepath.Join(m.Bin, "wayfared")}.Do(ctx, "", "grounds", "vouch", origin, "--dir", m.Dir,
		"--operator", "catalogue", "--reason", "An unchanged product that the catalogue installed itself.")
}
