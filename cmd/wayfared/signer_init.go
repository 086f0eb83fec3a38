package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/keys"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// signerInitFlags describe a new signer's first statement.
type signerInitFlags struct {
	network, publicURL, cold string
	admins                   []string
	delay                    time.Duration
	treasury                 custody.Treasury
}

// dollars is a flag's amount of USDC.
type dollars struct{ *usdc.Amount }

func (dollars) Type() string { return "amount" }

func signerInitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Make a signer, with its key, its first admins and its limits"}
	f, flags, key := &signerInitFlags{}, cmd.Flags(), addTreasuryKeyFlags(cmd)
	f.treasury = custody.Treasury{
		HotLimit: 10_000 * usdc.Dollar,
		Limits:   custody.Limits{PerPayout: 1_000 * usdc.Dollar, PerDay: 5_000 * usdc.Dollar, Large: 100 * usdc.Dollar},
	}
	flags.StringVar(&f.network, "network", "", "mainnet or devnet")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which callers reach the market")
	markSetting(flags.Lookup("network"))
	markSetting(flags.Lookup("public-url"))
	flags.StringSliceVar(&f.admins, "admin", nil, "an admin's `wallet`; give it once for each")
	flags.DurationVar(&f.delay, "delay", 48*time.Hour, "how long an order waits while the market has one admin")
	flags.StringVar(&f.cold, "cold", "", "the `wallet` that receives what is above --hot-limit")
	flags.Var(dollars{&f.treasury.HotLimit}, "hot-limit", "the most that stays within the signer's reach, given --cold")
	flags.Var(dollars{&f.treasury.Limits.PerPayout}, "payout-limit", "the most for one payout")
	flags.Var(dollars{&f.treasury.Limits.PerDay}, "daily-limit", "the most for all payouts in any 24 hours")
	flags.Var(dollars{&f.treasury.Limits.Large}, "large-limit", "the most that is refunded or assigned in 24 hours with no order")
	return onSignerFolder(cmd, func(ctx context.Context, folder signerd.Folder) error {
		if folder.Exists() {
			return fmt.Errorf("%s %w, whose settings only its admins' orders change", folder, signerd.ErrExists)
		}
		first, err := f.statement()
		if err := errors.Join(err, key.check()); err != nil {
			return err
		}
		if f.treasury.Address, err = key.addTo(ctx, folder); err != nil {
			return err
		}
		if slices.Contains(first.Admins, f.treasury.Address) {
			return errors.New("an admin must have a wallet of their own, and not the treasury's")
		}
		if err := folder.Init(first); err != nil {
			return err
		}
		status, err := readSignerStatus(ctx, folder)
		if err != nil {
			return err
		}
		return a.print(status, fmt.Sprintf("%s\n\nBack up %s, and start it with `wayfared signer serve`.\n"+
			"Give every replica the identity as --signer-identity, and workers a copy of %s as --signer-token-file.",
			status, folder, filepath.Join(string(folder), custody.TokenFile)))
	})
}

// statement reports every flag that is missing or wrong at once. Its treasury is f's, whose address is not set yet.
func (f *signerInitFlags) statement() (custody.Statement, error) {
	market, noURL := parsePublicURL(f.publicURL)
	network, noNetwork := solana.NetworkNamed(f.network)
	if f.network == "" {
		noNetwork = required("network", f.network)
	}
	first := custody.Statement{
		Market: market, DelaySeconds: int64(f.delay / time.Second), Treasuries: map[string]*custody.Treasury{network.ID: &f.treasury},
	}
	problems := []error{noURL, noNetwork}
	if len(f.admins) == 0 {
		problems = append(problems, errors.New("--admin is required: only admins can change a signer, and only admins add admins"))
	}
	for _, text := range f.admins {
		admin, err := parseWalletFlag("admin", text)
		first.Admins, problems = append(first.Admins, admin), append(problems, err)
	}
	if f.cold != "" {
		var err error
		f.treasury.Cold, err = parseWalletFlag("cold", f.cold)
		problems = append(problems, err)
	}
	if f.delay < time.Second {
		problems = append(problems, errors.New("--delay must be at least 1s"))
	}
	return first, errors.Join(problems...)
}

func parseWalletFlag(flag, text string) (chain.Address, error) {
	address, err := chain.ParseAddress(text)
	if err != nil || address.IsZero() || !address.CanSign() {
		// The message does not repeat the text, because it may be the private key, given by mistake.
		return chain.Address{}, fmt.Errorf("--%s is not a wallet's address", flag)
	}
	return address, nil
}

func signerAddKeyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "add-key", Short: "Give the signer a key, which an order can then make the treasury's"}
	key := addTreasuryKeyFlags(cmd)
	return onSignerFolder(cmd, func(ctx context.Context, folder signerd.Folder) error {
		_, noSigner := folder.State()
		if err := errors.Join(noSigner, key.check()); err != nil {
			return err
		}
		address, err := key.addTo(ctx, folder)
		if err != nil {
			return err
		}
		return a.print(struct {
			Address chain.Address `json:"address"`
		}{address}, fmt.Sprintf("The signer has the key of %s. Back up %s again before an order makes it the treasury's.",
			address, folder))
	})
}

// treasuryKeyFlags say where a key of the treasury's is.
type treasuryKeyFlags struct {
	file    string
	transit keys.Transit
}

func addTreasuryKeyFlags(cmd *cobra.Command) *treasuryKeyFlags {
	f, flags := &treasuryKeyFlags{}, cmd.Flags()
	flags.StringVar(&f.file, "key-file", "", "a keypair `file`, which is copied into the signer's folder")
	flags.StringVar(&f.transit.URL, "transit-key-url", "",
		"the `URL` of an ed25519 key in Vault or OpenBao, such as https://vault:8200/v1/transit/keys/treasury")
	flags.StringVar(&f.transit.TokenFile, "transit-token-file", "", "a `file` with a token for that key, read at each use")
	flags.StringVar(&f.transit.CAFile, "transit-ca-file", "", "a `file` of the authorities that vouch for that server")
	return f
}

func (f *treasuryKeyFlags) check() error {
	if (f.file == "") == (f.transit == keys.Transit{}) {
		return errors.New("give either --key-file or --transit-key-url")
	}
	if f.file == "" && (f.transit.URL == "" || f.transit.TokenFile == "") {
		return errors.New("a key in a transit engine needs --transit-key-url and --transit-token-file")
	}
	return nil
}

func (f *treasuryKeyFlags) addTo(ctx context.Context, folder signerd.Folder) (_ chain.Address, err error) {
	if f.file != "" {
		key, err := readKey("key-file", f.file)
		if err != nil {
			return chain.Address{}, err
		}
		return key.Address(), folder.Keys().Add(key)
	}
	// The signer reads these files later, and may start in another folder.
	for _, path := range []*string{&f.transit.TokenFile, &f.transit.CAFile} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return chain.Address{}, err
		}
	}
	return folder.Keys().AddTransit(ctx, f.transit)
}
