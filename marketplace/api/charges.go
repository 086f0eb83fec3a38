package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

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

// ResumeWithdrawal finishes an earlier withdrawal of amount whose answer was lost, and returns nil if there is none.
// Zero stands for any amount. Call it before asking for a quote: with other charges, the same withdrawal is a new one.
// It sends nothing that allows more in charges than maxCharge, if that is set.
func ResumeWithdrawal(ctx context.Context, c Client, amount usdc.Amount, maxCharge *usdc.Amount) (*Payout, error) {
	unanswered, err := c.Wallet.UnansweredAt(ctx, strings.TrimRight(c.URL, "/")+"/v1/withdrawals")
	if err != nil {
		return nil, err
	}
	for _, request := range unanswered {
		var asked Withdrawal
		if err := json.Unmarshal(request.Body, &asked); err != nil {
			return nil, fmt.Errorf("read the unfinished withdrawal %s: %w", request.ID, err)
		}
		if amount != 0 && asked.Amount != amount {
			continue
		}
		if maxCharge != nil && (asked.MaxCharge == nil || *asked.MaxCharge > *maxCharge) {
			return nil, fmt.Errorf("an earlier withdrawal of %s is unfinished, and may cost more than your maximum of %s: "+
				"repeat it with no maximum to learn how it ended", asked.Amount, *maxCharge)
		}
		response, err := c.Wallet.Resume(ctx, request.ID)
		switch {
		case err != nil:
			return nil, err
		case response.Status == 0:
			return nil, errors.New("another command is already sending this withdrawal")
		case response.Status >= http.StatusMultipleChoices:
			return nil, fmt.Errorf("finish the earlier withdrawal of %s: %w", asked.Amount, problemIn(response))
		}
		var payout Payout
		if err := json.Unmarshal(response.Body, &payout); err != nil {
			return nil, fmt.Errorf("read the answer to the earlier withdrawal: %w", err)
		}
		return &payout, nil
	}
	return nil, nil
}

func chargeLimit(c Client) *usdc.Amount { return cmp.Or(c.MaxCharge, new(DefaultMaxCharge)) }
