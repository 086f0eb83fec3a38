package server

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// usageTools report on spending.
type usageTools struct {
	savings *savings.Tally
	purse   *purse.Purse
	markets *markets.Gateway
}

type usageOutput struct {
	savings.Report
	Caps wallet.Caps `json:"caps"`
	// Charges and Payout are absent without a wallet, or a market that answers.
	Charges *api.Charges     `json:"network_charges,omitempty"`
	Payout  *api.PayoutTerms `json:"payout_terms,omitempty"`
}

// chargesTimeout keeps a slow market from holding up the rest of the report, which is local.
const chargesTimeout = 3 * time.Second

func (s usageTools) report(ctx context.Context, _ struct{}) (usageOutput, error) {
	total, err := s.savings.Total()
	if err != nil {
		return usageOutput{}, err
	}
	settings, err := s.purse.Settings()
	out := usageOutput{Report: total.Report(), Caps: settings.Caps}
	ctx, cancel := context.WithTimeout(ctx, chargesTimeout)
	defer cancel()
	_ = s.markets.AtDefault(ctx, func(market api.Client) error {
		if charges, err := api.GetCharges(ctx, market); err == nil {
			out.Charges = &charges
		}
		if terms, err := api.QuotePayout(ctx, market, 0); err == nil {
			out.Payout = &terms
		}
		return nil
	})
	return out, err
}
