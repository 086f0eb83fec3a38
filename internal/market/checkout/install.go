package checkout

import (
	"context"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/internal/market/catalog"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Install is the sale of goods, split under the policy in force.
func (c *Checkout) Install(purchase gate.Purchase, goods catalog.Goods, current policy.Policy) Sale {
	shares := current.Split.Split(purchase.Amount, []int64{1}, 0)
	now := c.now()
	return Sale{
		Kind: "install",
		Shares: []Share{
			{To: accounts.Held.Of(goods.Publisher), Amount: shares.Contributors[0]},
			{To: accounts.InstallRevenue, Amount: shares.Infrastructure},
			{To: accounts.Reserve, Amount: shares.Reserve},
		},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			tag, err := tx.Exec(ctx, `
				INSERT INTO sales (id, skill, buyer, digest, price, sold_at, release_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (skill, buyer) WHERE state <> 'refunded' DO NOTHING`, purchase.ID, goods.ID, purchase.Payer.String(), goods.Digest, purchase.Amount, now, now.Add(current.Hold()))
			if err != nil {
				return err
			}
			if tag.RowsAffected() == 0 || purchase.Payer == goods.Publisher {
				return ErrAlreadyOwned
			}
			_, err = tx.Exec(ctx, `INSERT INTO sale_shares SELECT $1, $2, $3 WHERE $3::bigint > 0`, purchase.ID, goods.Publisher.String(), shares.Contributors[0])
			return err
		},
	}
}

// ReleaseEarnings ends the hold on every sale whose time has come.
func (c *Checkout) ReleaseEarnings(ctx context.Context) error {
	for {
		err := pgx.BeginFunc(ctx, c.db, func(tx pgx.Tx) error { return c.releaseOne(ctx, tx) })
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("release earnings: %w", err)
		}
	}
}

func (c *Checkout) releaseOne(ctx context.Context, tx pgx.Tx) error {
	var id string
	if err := tx.QueryRow(ctx, `
		UPDATE sales SET state = 'released'
		WHERE id = (SELECT id FROM sales WHERE state = 'held' AND release_at <= $1 ORDER BY release_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id`, c.now()).Scan(&id); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `SELECT wallet, amount FROM sale_shares WHERE sale = $1 ORDER BY wallet`, id)
	postings, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (p ledger.Posting, err error) {
		var address string
		if err := row.Scan(&address, &p.Amount); err != nil {
			return p, err
		}
		wallet, err := sol.PublicKeyFromBase58(address)
		p.From, p.To = accounts.Held.Of(wallet), accounts.Earnings.Of(wallet)
		return p, err
	})
	if err != nil || len(postings) == 0 {
		return err
	}
	return ledger.Post(ctx, tx, ledger.Entry{Key: "release:" + id, Kind: "release", Postings: postings})
}
