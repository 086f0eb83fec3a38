package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func signerSetAdminsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "set-admins", Short: "Replace the admins of a stopped signer, when their keys are lost"}
	wallets := cmd.Flags().StringSlice("admin", nil, "an admin's `wallet`; give it once for each, also for those who stay")
	return onSignerFolder(cmd, func(ctx context.Context, folder signerd.Folder) error {
		var admins []chain.Address
		for _, text := range *wallets {
			admin, err := parseWalletFlag("admin", text)
			if err != nil {
				return err
			}
			admins = append(admins, admin)
		}
		err := folder.ReplaceAdmins(admins)
		if errors.Is(err, signerd.ErrRunning) {
			return fmt.Errorf("%w: stop it first", err)
		}
		if err != nil {
			return err
		}
		status, err := readSignerStatus(ctx, folder)
		if err != nil {
			return err
		}
		return a.print(status, status.String())
	})
}
