package solana

import (
	"context"
	"strings"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// Expired reports whether a draft can land in no block after final, which is the finalized tip.
func (*Chain) Expired(draft chain.Draft, final chain.Position) bool {
	return final.Height > draft.LastValidHeight+expiryMargin
}

// Landed reports, for each draft, whether it moved money in a block up to final. It never says no in error, but may say
// yes for a draft whose memo somebody else has copied.
//
// A fee payer can give one message any number of valid signatures, so a draft has no id to look up. The history of
// the wallet that signed it is read instead. That is short, since a payment names only the wallet's USDC account.
func (c *Chain) Landed(ctx context.Context, drafts []chain.Draft, final chain.Position) ([]bool, error) {
	since := map[chain.Address]int64{}
	for _, draft := range drafts {
		if slot, seen := since[draft.From]; !seen || draft.SignedSlot < slot {
			since[draft.From] = draft.SignedSlot
		}
	}
	landed := make([]bool, len(drafts))
	for wallet, first := range since {
		for mention, err := range c.History(ctx, wallet, first, final.Slot) {
			if err != nil {
				return nil, err
			}
			if mention.Failed {
				continue
			}
			memo := mention.Memo
			if memo == "" {
				found, err := c.Transaction(ctx, mention.Signature, chain.Finalized)
				if err != nil {
					return nil, err
				}
				memo = found.Memo
			}
			for i, draft := range drafts {
				landed[i] = landed[i] || strings.Contains(memo, draft.Memo)
			}
		}
	}
	return landed, nil
}
