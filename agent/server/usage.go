package server

import (
	"context"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// usageTools report on spending.
type usageTools struct {
	savings *savings.Tally
	purse   *purse.Purse
}

type usageOutput struct {
	savings.Report
	Caps wallet.Caps `json:"caps"`
}

func (s usageTools) report(context.Context, struct{}) (usageOutput, error) {
	total, err := s.savings.Total()
	if err != nil {
		return usageOutput{}, err
	}
	settings, err := s.purse.Settings()
	return usageOutput{total.Report(), settings.Caps}, err
}
