package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// maxKeyBytes is far more than a keypair file holds, however it is indented.
const maxKeyBytes = 16 << 10

func (g walletCommands) walletSetupCommands() []*cobra.Command {
	return []*cobra.Command{
		{
			Use: "create", Short: "Make a new key", Args: cobra.NoArgs,
			Example: "  wayfare wallet create",
			RunE:    func(*cobra.Command, []string) error { return g.saveKey(solana.NewKey()) },
		},
		{
			Use: "import FILE", Short: "Use a Solana CLI keypair file, or a base58 private key; - reads standard input",
			Example: "  wayfare wallet import ~/.config/solana/id.json", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return g.importKey(args[0]) },
		},
		{
			Use: "use-sandbox", Short: "Pay on the chain of the sandbox in WAYFARE_MARKET, and get test USDC", Args: cobra.NoArgs,
			Example: "  wayfare wallet use-sandbox",
			RunE:    func(cmd *cobra.Command, _ []string) error { return g.useSandbox(cmd.Context()) },
		},
		g.walletSetCommand(),
	}
}

type walletAddress struct {
	Address string `json:"address"`
}

func (g walletCommands) saveKey(key solana.Key) error {
	if err := g.purse.SaveKey(key); err != nil {
		return err
	}
	address := key.Address().String()
	return g.term.print(walletAddress{address},
		"The wallet is "+address+". Its key is wallet/key.json in the agent's home: back it up.")
}

func (g walletCommands) importKey(path string) error {
	from := g.term.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			// The argument may be the key itself, typed by mistake.
			return errors.New("cannot open the key's file: give its path, or - and the key on standard input")
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	text, err := io.ReadAll(io.LimitReader(from, maxKeyBytes))
	if err != nil {
		return err
	}
	key, err := solana.ParseKey(text)
	if err != nil {
		return err
	}
	return g.saveKey(key)
}

// walletLimits is the settings without the RPC URL, which may hold an API key.
type walletLimits struct {
	Network   string      `json:"network"`
	Caps      wallet.Caps `json:"caps"`
	AutoTopUp usdc.Amount `json:"auto_top_up"`
	MaxCharge usdc.Amount `json:"max_network_charge"`
}

func (g walletCommands) walletSetCommand() *cobra.Command {
	given := purse.Settings{MaxCharge: new(usdc.Amount)}
	cmd := &cobra.Command{
		Use: "set", Short: "Change the wallet's network and caps", Args: cobra.NoArgs,
		Example: "  wayfare wallet set --per-call-cap 0.05 --daily-cap 1",
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := g.purse.ChangeSettings(func(s *purse.Settings) {
				for name, apply := range map[string]func(){
					"network":            func() { s.Network = given.Network },
					"rpc-url":            func() { s.RPCURL = given.RPCURL },
					"per-call-cap":       func() { s.Caps.PerCall = given.Caps.PerCall },
					"daily-cap":          func() { s.Caps.Daily = given.Caps.Daily },
					"auto-top-up":        func() { s.AutoTopUp = given.AutoTopUp },
					"max-network-charge": func() { s.MaxCharge = given.MaxCharge },
				} {
					if cmd.Flags().Changed(name) {
						apply()
					}
				}
			})
			if err != nil {
				return err
			}
			return g.term.print(walletLimits{s.Network, s.Caps, s.AutoTopUp, s.ChargeLimit()},
				fmt.Sprintf("The wallet pays on %s, up to %s a call and %s a day, and tops up by %s. "+
					"A network charge may be up to %s.", s.Network, s.Caps.PerCall, s.Caps.Daily, s.AutoTopUp, s.ChargeLimit()))
		},
	}
	cmd.Flags().StringVar(&given.Network, "network", "", "mainnet or devnet")
	cmd.Flags().StringVar(&given.RPCURL, "rpc-url", "", "the `URL` of a Solana RPC on that network")
	cmd.Flags().Var(dollars{&given.Caps.PerCall}, "per-call-cap", "the most that one payment may be")
	cmd.Flags().Var(dollars{&given.Caps.Daily}, "daily-cap", "the most that may be paid in any 24 hours")
	cmd.Flags().Var(dollars{&given.AutoTopUp}, "auto-top-up",
		"what to add to a balance that runs short; 0 pays each call by its own transfer")
	cmd.Flags().Var(dollars{given.MaxCharge}, "max-network-charge", "the most that a transfer may pay for the network's fee")
	return cmd
}

func (g walletCommands) useSandbox(ctx context.Context) error {
	if !netguard.IsLoopbackURL(marketURL()) {
		return errors.New("set WAYFARE_MARKET to the address that `wayfared sandbox` printed")
	}
	address, given, err := g.purse.UseSandbox(ctx, marketURL())
	if err != nil {
		return err
	}
	return g.term.print(walletAddress{address},
		fmt.Sprintf("%s pays on the sandbox's chain, and got %s of test USDC.", address, given))
}
