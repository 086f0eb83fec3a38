package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A secretURL is a setting that may hold a password, and so can come from a file.
type secretURL struct {
	flags             *pflag.FlagSet
	flag, value, file string
}

func addSecretURL(cmd *cobra.Command, flag, usage string) *secretURL {
	s := &secretURL{flags: cmd.Flags(), flag: flag}
	cmd.Flags().StringVar(&s.value, flag, "", usage)
	cmd.Flags().StringVar(&s.file, flag+"-file", "", "a `file` that holds --"+flag)
	markAlternatives(cmd, flag, flag+"-file")
	return s
}

// given is true for an empty value too. Then --database-url "$UNSET" is an error, and does not fall back on a sandbox.
func (s *secretURL) given() bool { return s.flags.Changed(s.flag) || s.flags.Changed(s.flag+"-file") }

func (s *secretURL) read() (string, error) {
	if s.file == "" {
		return s.value, required(s.flag, s.value)
	}
	text, err := readSetting(s.flag+"-file", s.file)
	return strings.TrimSpace(text), err
}

func required(flag, value string) error {
	if value == "" {
		return fmt.Errorf("--%s (or %s) is required", flag, environmentName(flag))
	}
	return nil
}

func readSetting(flag, path string) (string, error) {
	if err := required(flag, path); err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		// The message leaves the path out, because it may be the secret itself, given by mistake.
		return "", fmt.Errorf("cannot read the file in --%s: %w", flag, errors.Unwrap(err))
	}
	if strings.TrimSpace(string(text)) == "" {
		return "", fmt.Errorf("the file in --%s is empty", flag)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), nil
}

func readKey(flag, path string) (solana.Key, error) {
	text, err := readSetting(flag, path)
	if err != nil {
		return nil, err
	}
	key, err := solana.ParseKey([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return key, nil
}

// backends are what an operator's command works on: a market's database and, if one was given, its chain's RPC.
type backends struct {
	DB     *pgxpool.Pool
	RPCURL string
	// Signer is the identity of a sandbox's signer, and otherwise zero.
	Signer custody.Identity
	// SignerClient reaches that signer while its sandbox runs, and is otherwise nil.
	SignerClient *client.Client
}

// withBackends gives cmd the flags that name a market's backends, and runs it on those.
func (a *app) withBackends(cmd *cobra.Command, run func(context.Context, backends, []string) error) *cobra.Command {
	dir := cmd.Flags().String("dir", "", "a sandbox's `folder`; "+defaultSandboxDir+" if no database is given")
	database := addSecretURL(cmd, "database-url", "the `URL` of a market's PostgreSQL")
	rpc := addSecretURL(cmd, "rpc-url", "the `URL` of a Solana RPC, for a command that reads the chain")
	markAlternatives(cmd, "dir", "database-url", "database-url-file")
	markAlternatives(cmd, "dir", "rpc-url", "rpc-url-file")
	runChecked := func(ctx context.Context, market backends, args []string) error {
		err := migrations.Check(ctx, market.DB)
		if errors.Is(err, migrations.ErrBehind) {
			return fmt.Errorf("%w: run `wayfared migrate`", err)
		}
		if err != nil {
			return err
		}
		return run(ctx, market, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if !database.given() && !rpc.given() {
			market, detach, err := a.attachSandbox(ctx, *dir)
			if err != nil {
				return err
			}
			defer detach()
			return runChecked(ctx, market, args)
		}
		var market backends
		if rpc.given() {
			if market.RPCURL, err = rpc.read(); err != nil {
				return err
			}
		}
		url, err := database.read()
		if err != nil {
			return err
		}
		if market.DB, err = marketplace.Connect(ctx, url); err != nil {
			return err
		}
		defer market.DB.Close()
		return runChecked(ctx, market, args)
	}
	return cmd
}
