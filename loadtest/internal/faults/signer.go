package faults

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// signerDownTime spans two ticks, so payouts fall due while the signer is down.
const signerDownTime = 2 * time.Second

// crashSigner kills the signer, and starts it again after a while.
func crashSigner(ctx context.Context, signer *rig.Signer) (err error) {
	if err := requireSigner(signer); err != nil {
		return err
	}
	signer.Kill()
	if err := pause.For(ctx, signerDownTime); err != nil {
		return err
	}
	for range startAttempts {
		if err = signer.Start(ctx); err == nil {
			break
		}
	}
	return err
}

func requireSigner(signer *rig.Signer) error {
	if !signer.Running() {
		return errors.New("the signer ended by itself: run again with -keep for its log")
	}
	return nil
}

// auditSigner returns a finding if the chain paid out more than the signer counts against its daily limit.
// A crash would then be a way past that limit.
func auditSigner(ctx context.Context, signer *rig.Signer, seen evidence) ([]string, error) {
	var paid usdc.Amount
	for _, wallet := range seen.wallets {
		for _, payout := range wallet.received {
			paid += payout.amount
		}
	}
	running, err := client.FromFolder(signer.Dir)
	if err != nil {
		return nil, err
	}
	allowance, err := running.Allowance(ctx, solana.Devnet.ID)
	if err != nil || allowance.Used >= paid {
		return nil, err
	}
	return []string{fmt.Sprintf("the treasury paid out %s, and the signer counts only %s", paid, allowance.Used)}, nil
}
