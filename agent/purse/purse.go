// Package purse is the agent's money: the wallet's key and caps, and the fees that runs owe to site owners.
//
// No other part reads the key. A fee is saved before its payment is tried, so that it is paid exactly once
// whenever the process stops.
package purse

import (
	"cmp"
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Purse is the wallet of one home: its key, its caps, and the prices that the user has allowed.
type Purse struct {
	home *home.Home
}

// New returns a Purse. It reads and writes nothing.
func New(h *home.Home) *Purse {
	return &Purse{home: h}
}

// ErrNoWallet means that the agent has no key to pay or sign with.
var ErrNoWallet = advice.NewError("there is no wallet", advice.CreateWallet)

// Settings say what the wallet may sign.
type Settings struct {
	// Network is mainnet or devnet. The wallet pays only in that network's USDC.
	Network string      `json:"network"`
	RPCURL  string      `json:"rpc_url"`
	Caps    wallet.Caps `json:"caps"`
	// AutoTopUp is added to a balance that runs short. With zero, each call is paid by its own transfer.
	AutoTopUp usdc.Amount `json:"auto_top_up"`
	// MaxCharge is nil unless the user has changed ChargeLimit.
	MaxCharge *usdc.Amount `json:"max_network_charge,omitempty"`
}

// ChargeLimit is the most that a transfer to a market may pay as its network charge.
func (s Settings) ChargeLimit() usdc.Amount { return *cmp.Or(s.MaxCharge, new(api.DefaultMaxCharge)) }

func (p *Purse) path(name string) string { return p.home.Path("wallet", name) }

// Settings returns the saved settings, or the defaults.
func (p *Purse) Settings() (Settings, error) {
	settings := Settings{
		Network: solana.Mainnet.Name, Caps: wallet.Caps{PerCall: usdc.Dollar, Daily: 5 * usdc.Dollar}, AutoTopUp: 10 * usdc.Cent,
	}
	// Unknown keys are refused. Otherwise a misspelt cap would silently leave the default in force.
	err := home.ReadJSON(p.path("settings.json"), &settings, jsonv2.RejectUnknownMembers(true))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, fmt.Errorf("read %s: %w", p.path("settings.json"), err)
	}
	return settings, nil
}

// ChangeSettings saves what change makes of the settings, and returns it.
func (p *Purse) ChangeSettings(change func(*Settings)) (settings Settings, err error) {
	err = p.home.Locked("wallet", func() error {
		if settings, err = p.Settings(); err != nil {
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
		return home.WritePrivate(p.path("settings.json"), text)
	})
	return settings, err
}

var errNoRPC = advice.NewError("no Solana RPC is set", advice.SetRPC)

func (s Settings) chain() (*solana.Chain, error) {
	network, err := solana.NetworkNamed(s.Network)
	if err != nil {
		return nil, err
	}
	if s.RPCURL == "" {
		return nil, errNoRPC
	}
	return solana.NewChain(s.RPCURL, network)
}

// SaveKey makes key the wallet's. It never replaces another key, which may hold money.
func (p *Purse) SaveKey(key solana.Key) error {
	return p.home.Locked("wallet", func() error {
		switch old, err := p.key(); {
		case errors.Is(err, ErrNoWallet):
			return home.WritePrivate(p.path("key.json"), solana.FormatKey(key))
		case err == nil && old.Address() != key.Address():
			return fmt.Errorf("this home already has wallet %s: use another WAYFARE_HOME, "+
				"or move %s somewhere safe first", old.Address(), p.path("key.json"))
		default:
			return err
		}
	})
}

// Address returns the wallet's address, or ErrNoWallet.
func (p *Purse) Address() (string, error) {
	key, err := p.key()
	if err != nil {
		return "", err
	}
	return key.Address().String(), nil
}

func (p *Purse) key() (solana.Key, error) {
	text, err := os.ReadFile(p.path("key.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoWallet
	}
	if err != nil {
		return nil, err
	}
	key, err := solana.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", p.path("key.json"), err)
	}
	return key, nil
}

// Client returns a client that calls the market at url as the agent's wallet. Close its Wallet afterwards.
func (p *Purse) Client(ctx context.Context, url string) (api.Client, error) {
	key, err := p.key()
	if err != nil {
		return api.Client{}, err
	}
	settings, err := p.Settings()
	if err != nil {
		return api.Client{}, err
	}
	chain, err := settings.chain()
	if err != nil {
		return api.Client{}, fmt.Errorf("wallet %s: %w", key.Address(), err)
	}
	w, err := wallet.Open(ctx, wallet.Config{
		Dir: p.path(""), Signer: wallet.Key(key), Network: wallet.Solana(chain), Caps: settings.Caps,
	})
	return api.Client{URL: url, Wallet: w, AutoTopUp: settings.AutoTopUp, MaxCharge: settings.MaxCharge}, err
}

// Signer returns the wallet as what signs a message.
func (p *Purse) Signer() (chain.Signer, error) { return p.key() }

// Sign returns the wallet's signature of a message.
func (p *Purse) Sign(ctx context.Context, message string) (string, error) {
	key, err := p.key()
	if err != nil {
		return "", err
	}
	return chain.SignText(ctx, key, []byte(message))
}
