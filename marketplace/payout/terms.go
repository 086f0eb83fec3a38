package payout

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Payees looks up the USDC accounts of wallets.
type Payees interface {
	// Holdings returns the USDC account of each wallet, in order.
	Holdings(ctx context.Context, wallets ...chain.Address) ([]chain.Holding, error)
}

// Terms says what it would cost wallet to withdraw amount now, and how far off its next automatic payout is.
// An amount of zero stands for all its funds.
func (s *Service) Terms(ctx context.Context, wallet chain.Address, amount usdc.Amount) (terms api.PayoutTerms, _ error) {
	if amount < 0 {
		return terms, fault.Invalid.Errorf("the amount must not be negative")
	}
	charges, err := s.Gas.Charges(ctx)
	if err != nil {
		return terms, err
	}
	funds, err := accounts.FundsOf(ctx, s.DB, wallet)
	if err != nil {
		return terms, err
	}
	if amount == 0 {
		amount = funds.Total()
	}
	holdings, err := s.Payees.Holdings(ctx, wallet)
	if err != nil {
		return terms, fmt.Errorf("look up the USDC account of %s: %w", wallet, err)
	}
	terms = api.PayoutTerms{Amount: amount, Charge: charges.Payout(amount)}
	if !holdings[0].Exists {
		if terms.OpeningCharge, err = s.Gas.OpeningCharge(ctx); err != nil {
			return terms, err
		}
	}
	terms.Received = max(amount-terms.Charges(), 0)
	terms.AutomaticFrom = charges.PayoutFrom(terms.OpeningCharge)
	terms.ToEarn = max(terms.AutomaticFrom-funds.Earnings, 0)
	return terms, nil
}

// recheckUnopened is how long a wallet that had no USDC account is taken to have none. Without it, the node would be
// asked about every such wallet in every round of payouts.
const recheckUnopened = 10 * time.Minute

// withoutAccounts returns those of wallets that have no USDC account. After an error it returns them all.
func (s *Service) withoutAccounts(ctx context.Context, wallets []chain.Address) (map[chain.Address]bool, error) {
	without := map[chain.Address]bool{}
	var unknown []chain.Address
	for _, wallet := range wallets {
		without[wallet] = true
		stored, _ := s.unopened.Load(wallet)
		if seen, ok := stored.(time.Time); !ok || s.Now().Sub(seen) >= recheckUnopened {
			unknown = append(unknown, wallet)
		}
	}
	if len(unknown) == 0 {
		return without, nil
	}
	holdings, err := s.Payees.Holdings(ctx, unknown...)
	if err != nil {
		return without, fmt.Errorf("look up the payees' USDC accounts: %w", err)
	}
	for i, holding := range holdings {
		if holding.Exists {
			delete(without, unknown[i])
			s.unopened.Delete(unknown[i])
		} else {
			s.unopened.Store(unknown[i], s.Now())
		}
	}
	return without, nil
}
