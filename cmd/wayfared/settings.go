package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/sandbox"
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

// given counts an empty value, so that an unset shell variable is an error and not a fallback.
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
		// The path may be the secret itself, given by mistake.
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

// withBook gives cmd the flags that name a market's book, and runs it on that book.
func (a *app) withBook(cmd *cobra.Command, run func(context.Context, sandbox.Backends, []string) error) *cobra.Command {
	dir := cmd.Flags().String("dir", "", "a sandbox's `folder`; "+defaultSandboxDir+" if no database is given")
	database := addSecretURL(cmd, "database-url", "the `URL` of a market's PostgreSQL")
	rpc := addSecretURL(cmd, "rpc-url", "the `URL` of a Solana RPC, for a command that reads the chain")
	markAlternatives(cmd, "dir", "database-url", "database-url-file")
	markAlternatives(cmd, "dir", "rpc-url", "rpc-url-file")
	runChecked := func(ctx context.Context, book sandbox.Backends, args []string) error {
		if err := migrations.Check(ctx, book.DB); err != nil {
			return err
		}
		return run(ctx, book, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if !database.given() && !rpc.given() {
			book, detach, err := sandbox.Attach(ctx, cmp.Or(*dir, defaultSandboxDir), a.stderr)
			if err != nil {
				return err
			}
			defer detach()
			return runChecked(ctx, book, args)
		}
		var book sandbox.Backends
		if rpc.given() {
			if book.RPCURL, err = rpc.read(); err != nil {
				return err
			}
		}
		url, err := database.read()
		if err != nil {
			return err
		}
		if book.DB, err = marketplace.Connect(ctx, url); err != nil {
			return err
		}
		defer book.DB.Close()
		return runChecked(ctx, book, args)
	}
	return cmd
}
