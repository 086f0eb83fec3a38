package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wayfare-market/wayfare/skill"
)

const maxSecretBytes = 64 << 10

func vaultCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "vault", Short: "Keep the logins that skills use"}
	cmd.AddCommand(vaultSetCommand(a))
	return cmd
}

func vaultSetCommand(a *app) *cobra.Command {
	var username, name string
	var fromStdin bool
	cmd := &cobra.Command{
		Use:   "set ORIGIN",
		Short: "Save a login or another secret, for use on that origin alone",
		Example: `  wayfare vault set https://wiki.example.com --username mara
  wayfare vault set https://api.example.com --secret x_api_key --password-stdin < key.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			origin, err := skill.OriginOf(args[0])
			if err != nil {
				return err
			}
			ag, err := a.agent()
			if err != nil {
				return err
			}
			secret, err := a.readSecret(fromStdin)
			if err != nil {
				return err
			}
			if name != "" {
				err = ag.SetSecret(origin, name, secret)
			} else {
				err = ag.SetLogin(origin, username, secret)
			}
			if err != nil {
				return err
			}
			return a.print(map[string]string{"origin": origin}, "Saved for "+origin)
		},
	}
	cmd.Flags().StringVar(&username, "username", "", "the account's `NAME`; leave it out if the site asks only for a password")
	cmd.Flags().StringVar(&name, "secret", "", "save the value under this `NAME` instead of as the password")
	cmd.Flags().BoolVar(&fromStdin, "password-stdin", false, "read the value from standard input instead of asking")
	cmd.MarkFlagsMutuallyExclusive("username", "secret")
	return cmd
}

func (a *app) readSecret(fromStdin bool) (string, error) {
	var typed []byte
	var err error
	if terminal, ok := a.stdin.(*os.File); !fromStdin && ok && term.IsTerminal(int(terminal.Fd())) {
		a.progress("Type the password or secret. It is not shown.")
		typed, err = term.ReadPassword(int(terminal.Fd()))
	} else if fromStdin {
		typed, err = io.ReadAll(io.LimitReader(a.stdin, maxSecretBytes+1))
	} else {
		return "", errors.New("there is no terminal to ask on: pass --password-stdin")
	}
	if err != nil {
		return "", fmt.Errorf("read the password: %w", err)
	}
	secret := strings.TrimRight(strings.TrimPrefix(string(typed), "\ufeff"), "\r\n")
	if secret == "" || len(typed) > maxSecretBytes {
		return "", fmt.Errorf("the password must have 1 to %d bytes", maxSecretBytes)
	}
	return secret, nil
}
