package wire

import (
	"fmt"
	"strconv"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// Wayfare's own fields in the "extra" of terms that have a network charge. Their amounts add up to the terms' amount.
const (
	PriceField  = "price"
	ChargeField = "networkCharge"
)

// FlowField is x402's name for how terms are paid. A client skips terms whose flow it does not know.
const FlowField = "paymentFlow"

// ChargeOf reads the part of the terms' amount that pays for the network's fee. It is less than that amount.
func ChargeOf(terms x402.PaymentRequirements) (usdc.Amount, error) {
	field, present := terms.Extra[ChargeField]
	if !present {
		return 0, nil
	}
	amount, err := AmountOf(terms)
	if err != nil {
		return 0, err
	}
	text, _ := field.(string)
	charge, err := strconv.ParseInt(text, 10, 64)
	if err != nil || charge < 0 || usdc.Amount(charge) >= amount {
		return 0, fmt.Errorf("the network charge %.40q is no part of %s", fmt.Sprint(field), amount)
	}
	return usdc.Amount(charge), nil
}
