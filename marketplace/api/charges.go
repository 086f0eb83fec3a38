package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// GetCharges returns the market's network charges. It needs no wallet.
func GetCharges(ctx context.Context, c Client) (Charges, error) {
	return browse[Charges](ctx, c, "/v1/charges")
}

// QuotePayout says what withdrawing amount would cost. Zero stands for all the wallet's funds.
func QuotePayout(ctx context.Context, c Client, amount usdc.Amount) (PayoutTerms, error) {
	return signed[PayoutTerms](ctx, c, http.MethodPost, "/v1/payout-terms", PayoutTermsRequest{amount})
}

// WithdrawFor is Client.Withdraw, with the most to pay in charges.
func WithdrawFor(ctx context.Context, c Client, amount, maxCharge usdc.Amount) (Payout, error) {
	return signed[Payout](ctx, c, http.MethodPost, "/v1/withdrawals", Withdrawal{Amount: amount, MaxCharge: &maxCharge})
}

func chargeLimit(c Client) *usdc.Amount { return cmp.Or(c.MaxCharge, new(DefaultMaxCharge)) }
