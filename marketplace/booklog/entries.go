package booklog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

// An entry is a booked entry, with what else its leaves say.
type entry struct {
	ledger.BookedEntry
	firstPosting int64
	// transaction is set if the entry books a payment.
	transaction string
}

// firstPostingOf is SQL for the id of an entry's first posting. Without the "+ 0", the planner may look for it by
// reading all postings in the order of their ids.
func firstPostingOf(key string) string {
	return `(SELECT min(id + 0) FROM ledger_postings WHERE entry = ` + key + `)`
}

// readEntries returns those of keys that the book has, in the log's order.
func readEntries(ctx context.Context, db ledger.Querier, keys []string) ([]entry, error) {
	rows, _ := db.Query(ctx, `
		SELECT e.key, e.kind, e.booked_at, p.postings, p.first,
			coalesce((SELECT signature FROM payments WHERE starts_with(e.key, $2) AND id = substr(e.key, length($2) + 1)), '')
		FROM ledger_entries e, LATERAL (
			SELECT json_agg(json_build_object('from', from_account, 'to', to_account, 'amount', amount) ORDER BY id) AS postings,
				min(id) AS first
			FROM ledger_postings WHERE entry = e.key) p
		WHERE e.key = ANY ($1) AND p.first IS NOT NULL ORDER BY p.first`,
		pgx.QueryExecModeDescribeExec, keys, accounts.Payment.Prefix())
	entries, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (e entry, err error) {
		err = row.Scan(&e.Key, &e.Kind, &e.BookedAt, &e.Postings, &e.firstPosting, &e.transaction)
		e.BookedAt = e.BookedAt.UTC()
		return e, err
	})
	if err != nil {
		return nil, fmt.Errorf("read entries for the log: %w", err)
	}
	return entries, nil
}

func (e entry) leaf(salt string) proof.EntryLeaf {
	leaf := proof.EntryLeaf{Salt: salt, Key: e.Key, Kind: e.Kind, BookedAt: e.BookedAt}
	for _, p := range e.Postings {
		leaf.Postings = append(leaf.Postings, fmt.Sprintf("%s %s %d", p.From, p.To, p.Amount))
	}
	return leaf
}

// wallets lists those that the entry touches, in the order of their leaves.
func (e entry) wallets() []string {
	wallets := map[string]bool{}
	for _, p := range e.Postings {
		for _, account := range []ledger.Account{p.From, p.To} {
			if _, wallet, owned := accounts.FamilyOf(account); owned {
				wallets[wallet] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(wallets))
}

// side is what the entry did to wallet.
func (e entry) side(wallet string) proof.Side {
	side := proof.Side{Kind: e.Kind, BookedAt: e.BookedAt, Changes: proof.Amounts{}, Transaction: e.transaction}
	change := func(account ledger.Account, amount usdc.Amount) {
		if family, owner, _ := accounts.FamilyOf(account); owner == wallet {
			side.Changes = side.Changes.Plus(proof.Amounts{nameOf(family): amount})
		}
	}
	cause, _ := accounts.CauseOf(e.Key)
	for _, p := range e.Postings {
		change(p.From, -p.Amount)
		change(p.To, p.Amount)
		family, owner, _ := accounts.FamilyOf(p.From)
		if cause == accounts.Purchase && family == accounts.Balance && owner == wallet {
			side.Spent += p.Amount
		}
		if e.transaction != "" && p.From.IsAsset() {
			side.Paid += p.Amount
		}
	}
	return side
}

// nameOf is what a leaf calls a wallet's account in the family.
func nameOf(family accounts.Family) string { return strings.TrimPrefix(string(family), "liabilities:") }
