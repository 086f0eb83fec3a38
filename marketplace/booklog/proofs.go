package booklog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The most leaves, and the most pending entries, that one page has.
const (
	PageSize   = 200
	MaxPending = proof.MaxPending
)

// Proofs proves each wallet's part of the log to that wallet.
type Proofs struct {
	DB     *pgxpool.Pool
	Signer custody.Identity
}

// Page returns wallet's leaves after a sequence number, and proves that the log has grown from size.
func (p Proofs) Page(ctx context.Context, wallet chain.Address, after, size int64) (proof.WalletPage, error) {
	if after < 0 || size < 0 {
		return proof.WalletPage{}, fault.Invalid.Errorf("after and size cannot be negative")
	}
	page := proof.WalletPage{Signer: p.Signer.String(), Pending: []proof.Side{}, Balances: proof.Amounts{}}
	err := pgx.BeginTxFunc(ctx, p.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly},
		func(tx pgx.Tx) (err error) {
			if page.Head, err = readHead(ctx, tx); err != nil {
				return err
			}
			// A head that cannot be read proves nothing. It is sent all the same, and the wallet keeps it as evidence.
			head, _ := page.Head.Unchecked()
			if err := proveLeaves(ctx, tx, &page, wallet, after, size, head.Size); err != nil {
				return err
			}
			if isLast := int64(len(page.Leaves)) >= page.Logged-after; !isLast {
				return nil
			}
			return addPresent(ctx, tx, &page, wallet, head.Size)
		})
	if err != nil {
		return proof.WalletPage{}, fmt.Errorf("prove the entries of %s: %w", wallet, err)
	}
	return page, nil
}

func proveLeaves(
	ctx context.Context, tx pgx.Tx, page *proof.WalletPage, wallet chain.Address, after, from, size int64,
) (err error) {
	// "index + 0" keeps the planner to the index of wallets.
	if err := tx.QueryRow(ctx, `
		SELECT coalesce((SELECT sequence FROM log_leaves WHERE wallet = $1 AND index + 0 < $2 ORDER BY sequence DESC LIMIT 1), 0)`,
		wallet.String(), size).Scan(&page.Logged); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `
		SELECT index, text FROM log_leaves WHERE wallet = $1 AND sequence > $2 AND index + 0 < $3 ORDER BY sequence LIMIT $4`,
		wallet.String(), after, size, PageSize)
	page.Leaves, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (l proof.ProvenLeaf, err error) {
		err = row.Scan(&l.Index, &l.Text)
		return l, err
	})
	if err != nil {
		return err
	}
	return withHashes(ctx, tx, func(stored tlog.HashReader) error {
		for i, l := range page.Leaves {
			path, err := tlog.ProveRecord(size, l.Index, stored)
			if err != nil {
				return err
			}
			page.Leaves[i].Path = proof.PathOf(path)
		}
		growth, err := proveGrowth(from, size, stored)
		page.Growth = proof.PathOf(growth)
		return err
	})
}

// addPresent adds the wallet's balances, and its entries that are not among the log's first size leaves.
func addPresent(ctx context.Context, tx pgx.Tx, page *proof.WalletPage, wallet chain.Address, size int64) error {
	var owned []ledger.Account
	for _, family := range accounts.Families {
		owned = append(owned, family.Of(wallet))
	}
	balances, err := ledger.Balances(ctx, tx, owned...)
	if err != nil {
		return err
	}
	for i, family := range accounts.Families {
		page.Balances = page.Balances.Plus(proof.Amounts{nameOf(family): balances[i]})
	}
	through, err := loggedThrough(ctx, tx, size)
	if err != nil {
		return err
	}
	// An entry that is logged can have later postings than the first one of the last entry.
	rows, _ := tx.Query(ctx, `
		SELECT entry FROM (
			SELECT entry, id FROM ledger_postings WHERE from_account = ANY ($1) AND id > $2
			UNION ALL SELECT entry, id FROM ledger_postings WHERE to_account = ANY ($1) AND id > $2) newer
		GROUP BY entry HAVING `+firstPostingOf(`newer.entry`)+` > $2
		ORDER BY min(id) LIMIT $3`, pgx.QueryExecModeDescribeExec, owned, through, MaxPending+1)
	keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	page.MorePending = len(keys) > MaxPending
	pending, err := readEntries(ctx, tx, keys[:min(len(keys), MaxPending)])
	for _, e := range pending {
		page.Pending = append(page.Pending, e.side(wallet.String()))
	}
	return err
}
