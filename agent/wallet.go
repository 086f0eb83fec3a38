package agent

import (
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// ErrNoWallet means that the agent has no key to pay or sign with.
var ErrNoWallet = advice.NewError("there is no wallet", advice.CreateWallet)

// WalletSettings say what the wallet may sign.
type WalletSettings struct {
	// Network is mainnet or devnet. The wallet pays only in that network's USDC.
	Network string      `json:"network"`
	RPCURL  string      `json:"rpc_url"`
	Caps    wallet.Caps `json:"caps"`
	// AutoTopUp is added to a balance that runs short. With zero, each call is paid by its own transfer.
	AutoTopUp usdc.Amount `json:"auto_top_up"`
}

func (a *Agent) walletPath(name string) string { return filepath.Join(a.home, "wallet", name) }

// WalletSettings returns the saved settings, or the defaults.
func (a *Agent) WalletSettings() (WalletSettings, error) {
	settings := WalletSettings{Network: solana.Mainnet.Name, Caps: wallet.Caps{PerCall: usdc.Dollar, Daily: 5 * usdc.Dollar}, AutoTopUp: 10 * usdc.Cent}
	// A misspelt cap must not pass for its default.
	err := readJSON(a.walletPath("settings.json"), &settings, jsonv2.RejectUnknownMembers(true))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return WalletSettings{}, fmt.Errorf("read %s: %w", a.walletPath("settings.json"), err)
	}
	return settings, nil
}

// ChangeWalletSettings saves what change makes of the settings, and returns it.
func (a *Agent) ChangeWalletSettings(change func(*WalletSettings)) (settings WalletSettings, err error) {
	err = a.locked("wallet", func() error {
		if settings, err = a.WalletSettings(); err != nil {
			return err
		}
		change(&settings)
		if _, err := settings.chain(); err != nil && !errors.Is(err, errNoRPC) {
			return err
		}
		text, err := json.MarshalIndent(settings, "", "  ")
		if err != nil {
			return err
		}
		return writePrivate(a.walletPath("settings.json"), text)
	})
	return settings, err
}

var errNoRPC = advice.NewError("no Solana RPC is set", advice.SetRPC)

func (s WalletSettings) chain() (*solana.Chain, error) {
	network, err := solana.NetworkNamed(s.Network)
	if err != nil {
		return nil, err
	}
	if s.RPCURL == "" {
		return nil, errNoRPC
	}
	return solana.NewChain(s.RPCURL, network)
}

// SaveWalletKey makes key the wallet's. It never replaces another key, which may hold money.
func (a *Agent) SaveWalletKey(key solana.Key) error {
	return a.locked("wallet", func() error {
		switch old, err := a.walletKey(); {
		case errors.Is(err, ErrNoWallet):
			return writePrivate(a.walletPath("key.json"), solana.FormatKey(key))
		case err == nil && old.Address() != key.Address():
			return fmt.Errorf("this home already has wallet %s: use another WAYFARE_HOME, or move %s somewhere safe first", old.Address(), a.walletPath("key.json"))
		default:
			return err
		}
	})
}

// WalletAddress returns the wallet's address, or ErrNoWallet.
func (a *Agent) WalletAddress() (string, error) {
	key, err := a.walletKey()
	if err != nil {
		return "", err
	}
	return key.Address().String(), nil
}

func (a *Agent) walletKey() (solana.Key, error) {
	text, err := os.ReadFile(a.walletPath("key.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoWallet
	}
	if err != nil {
		return nil, err
	}
	key, err := solana.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", a.walletPath("key.json"), err)
	}
	return key, nil
}

// Market returns a client that calls the market at url as the agent's wallet. Close its Wallet afterwards.
func (a *Agent) Market(ctx context.Context, url string) (api.Client, error) {
	key, err := a.walletKey()
	if err != nil {
		return api.Client{}, err
	}
	settings, err := a.WalletSettings()
	if err != nil {
		return api.Client{}, err
	}
	chain, err := settings.chain()
	if err != nil {
		return api.Client{}, fmt.Errorf("wallet %s: %w", key.Address(), err)
	}
	w, err := wallet.Open(ctx, wallet.Config{Dir: a.walletPath(""), Signer: wallet.Key(key), Network: wallet.Solana(chain), Caps: settings.Caps})
	return api.Client{URL: url, Wallet: w, AutoTopUp: settings.AutoTopUp}, err
}
