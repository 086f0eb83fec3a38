package sender

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A payable is a due payout, and the transfer that would pay it now.
type payable struct {
	payout.Due
	opensAccount bool
}

func transfersOf(payouts []payable) []chain.Transfer {
	transfers := make([]chain.Transfer, len(payouts))
	for i, p := range payouts {
		transfers[i] = chain.Transfer{To: p.Wallet, Amount: p.Received(), OpensAccount: p.opensAccount}
	}
	return transfers
}

func (s *Sender) sendDue(ctx context.Context, final chain.Position) error {
	due, err := s.Queue.Due(ctx, final.Slot)
	if err != nil || len(due) == 0 {
		return err
	}
	// A book that was restored from a backup may list as due a payout that the chain has paid since.
	funds, err := s.Reconciler.RequireNoUnknownLoss(ctx, final.Slot)
	if err != nil {
		return err
	}
	allowance, err := s.Signer.Allowance(ctx)
	if err != nil {
		return err
	}
	charges, err := s.Gas.Charges(ctx)
	if err != nil {
		return err
	}
	payouts, err := s.checkPayees(ctx, charges, due)
	payouts, unreturned := s.returnOversized(ctx, payouts, allowance.Limits)
	payouts, waiting := admit(payouts, funds, allowance)
	payouts, unbounded := s.withinDailyLoss(ctx, charges, payouts)
	err = errors.Join(err, unreturned, unbounded, s.Queue.Wait(ctx, waiting))
	for _, batch := range s.group(payouts) {
		if failure := s.sendBatch(ctx, funds.Address, batch, final); !errors.Is(failure, payout.ErrOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// checkPayees adds the charge for opening an account where one is needed. A payout that cannot be received goes
// back to its owner's funds, so that it cannot make a whole batch fail.
func (s *Sender) checkPayees(ctx context.Context, charges gas.Charges, due []payout.Due) (payouts []payable, err error) {
	opening, err := s.Gas.OpeningCharge(ctx)
	if err != nil {
		return nil, err
	}
	payees := make([]chain.Address, len(due))
	for i, p := range due {
		payees[i] = p.Wallet
	}
	holdings, err := s.Chain.Holdings(ctx, payees...)
	if err != nil {
		return nil, err
	}
	beingOpened := map[chain.Address]bool{}
	for i, holding := range holdings {
		p := payable{Due: due[i], opensAccount: !holding.Exists}
		p.SmallCharge = charges.PayoutWhenSent(p.SmallCharge)
		if p.opensAccount {
			p.OpeningCharge = opening
		}
		switch {
		case beingOpened[p.Wallet]:
			// Another payout is opening this wallet's account. This one waits, so that the wallet is charged once.
		case holding.Blocked:
			err = errors.Join(err, s.Queue.Return(ctx, p.ID, "the wallet's USDC account is frozen, or has another owner"))
		case p.Unaffordable() != "":
			err = errors.Join(err, s.Queue.Return(ctx, p.ID, p.Unaffordable()))
		default:
			beingOpened[p.Wallet] = p.opensAccount
			payouts = append(payouts, p)
		}
	}
	return payouts, err
}

// withinDailyLoss leaves out the payouts whose fee the market will not risk now. After an error it leaves out all.
func (s *Sender) withinDailyLoss(ctx context.Context, charges gas.Charges, payouts []payable) ([]payable, error) {
	due := make([]payout.Due, len(payouts))
	for i, p := range payouts {
		due[i] = p.Due
	}
	admitted, err := s.Queue.WithinDailyLoss(ctx, charges, due)
	return slices.DeleteFunc(payouts, func(p payable) bool { return !slices.Contains(admitted, p.Due) }), err
}

// group divides payouts into batches. A payout whose earlier batch did not pay is sent alone, so that a payee who
// makes transactions fail, for example by closing its account just in time, delays nobody else twice.
func (s *Sender) group(payouts []payable) (batches [][]payable) {
	var filling []payable
	for _, p := range payouts {
		if p.Attempts > 0 {
			batches = append(batches, []payable{p})
			continue
		}
		filling = append(filling, p)
		if last := len(filling) - 1; last > 0 && !s.Chain.Fits(transfersOf(filling)) {
			batches, filling = append(batches, filling[:last]), []payable{p}
		}
	}
	if filling != nil {
		batches = append(batches, filling)
	}
	return batches
}

func (s *Sender) sendBatch(ctx context.Context, from chain.Address, payouts []payable, final chain.Position) error {
	batch, err := s.Signer.SignBatch(ctx, from, transfersOf(payouts))
	if err != nil {
		return err
	}
	batch.SignedSlot = final.Slot
	signedFor := make([]payout.Due, len(payouts))
	for i, p := range payouts {
		signedFor[i] = p.Due
	}
	// Saved first: after a crash we send these same bytes again, and they can land only once.
	if err := s.Queue.SaveBatch(ctx, batch, signedFor); err != nil {
		return fmt.Errorf("save batch %s: %w", batch.Signature, err)
	}
	return s.Chain.Send(ctx, batch.Transaction)
}
