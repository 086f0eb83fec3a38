package treasury

import (
	"context"
	"iter"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Mention is a successful transaction that names the treasury.
type Mention struct {
	chain.Mention
	// Shared is set if it names several of the treasury's addresses. The book's record of it as a payment or a batch
	// may then be only a part of what it did, as when a cold address pays for a top-up.
	Shared bool
}

// History yields each successful transaction of the set in those slots once, newest first. It ends with an error if
// the node lacks any slot. It reads the addresses' histories side by side, and holds one slot in memory at a time.
func (s Set) History(ctx context.Context, first, last int64) iter.Seq2[Mention, error] {
	return func(yield func(Mention, error) bool) {
		var cursors []*cursor
		for _, a := range s.Addresses {
			if a.FromSlot > last {
				continue
			}
			next, stop := iter.Pull2(s.Chain.History(ctx, s.Chain.TokenAccount(a.Wallet), max(first, a.FromSlot), last))
			defer stop()
			c := &cursor{next: next}
			c.advance()
			cursors = append(cursors, c)
		}
		for {
			mentions, err := takeNewestSlot(cursors)
			if err != nil {
				yield(Mention{}, err)
			}
			if err != nil || len(mentions) == 0 {
				return
			}
			for _, mention := range mentions {
				if !mention.Failed && !yield(mention, nil) {
					return
				}
			}
		}
	}
}

// A cursor stands on the newest mention of one address that has not been taken.
type cursor struct {
	next  func() (chain.Mention, error, bool)
	at    chain.Mention
	err   error
	valid bool
}

func (c *cursor) advance() {
	c.at, c.err, c.valid = c.next()
	c.valid = c.valid && c.err == nil
}

func takeNewestSlot(cursors []*cursor) (mentions []Mention, _ error) {
	newest := int64(-1)
	for _, c := range cursors {
		if c.valid {
			newest = max(newest, c.at.Slot)
		}
	}
	places := map[chain.TxID]int{}
	for _, c := range cursors {
		for ; c.valid && c.at.Slot == newest; c.advance() {
			if place, seen := places[c.at.Signature]; seen {
				mentions[place].Shared = true
				continue
			}
			places[c.at.Signature] = len(mentions)
			mentions = append(mentions, Mention{Mention: c.at})
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	return mentions, nil
}
