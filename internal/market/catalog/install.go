package catalog

import (
	"context"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Install returns a skill's source, and the sale that pays for it.
func (c *Catalog) Install(ctx context.Context, purchase gate.Purchase, id string) (api.Source, checkout.Sale, error) {
	source, publisher, err := c.source(ctx, id)
	if err != nil {
		return api.Source{}, checkout.Sale{}, err
	}
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return api.Source{}, checkout.Sale{}, err
	}
	shares := current.Split.Split(purchase.Amount, []int64{1}, 0)
	now := c.Now()
	return source, checkout.Sale{
		Kind: "install",
		Shares: []checkout.Share{
			{To: accounts.Held.Of(publisher), Amount: shares.Contributors[0]},
			{To: accounts.InstallRevenue, Amount: shares.Infrastructure},
			{To: accounts.Reserve, Amount: shares.Reserve},
		},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			tag, err := tx.Exec(ctx, `
				INSERT INTO sales (id, skill, buyer, digest, price, sold_at, release_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (skill, buyer) DO NOTHING`, purchase.ID, id, purchase.Payer.String(), source.Digest, purchase.Amount, now, now.Add(current.Hold()))
			if err != nil {
				return err
			}
			if tag.RowsAffected() == 0 || purchase.Payer == publisher {
				return checkout.ErrAlreadyOwned
			}
			_, err = tx.Exec(ctx, `INSERT INTO sale_shares SELECT $1, $2, $3 WHERE $3::bigint > 0`, purchase.ID, publisher.String(), shares.Contributors[0])
			return err
		},
	}, nil
}

// Source returns a skill's current version to a wallet that owns it.
func (c *Catalog) Source(ctx context.Context, wallet sol.PublicKey, id string) (api.Source, error) {
	source, _, err := c.source(ctx, id)
	if err != nil {
		return api.Source{}, err
	}
	owned, err := c.Owned(ctx, wallet, []string{id})
	if err != nil {
		return api.Source{}, err
	}
	if len(owned) == 0 {
		return api.Source{}, fault.Forbidden.Errorf("this wallet has not bought %s", id)
	}
	return source, nil
}

// Owned returns those of the skills that wallet bought or published.
func (c *Catalog) Owned(ctx context.Context, wallet sol.PublicKey, ids []string) ([]string, error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT id FROM skills WHERE id = ANY($2) AND (publisher = $1 OR EXISTS (SELECT FROM sales WHERE skill = skills.id AND buyer = $1))`,
		wallet.String(), ids)
	owned, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("read what %s owns: %w", wallet, err)
	}
	return owned, nil
}

func (c *Catalog) source(ctx context.Context, id string) (api.Source, sol.PublicKey, error) {
	source := api.Source{ID: id}
	var yaml []byte
	var publisher string
	if err := c.DB.QueryRow(ctx, `SELECT digest, source, publisher FROM skills WHERE id = $1`, id).Scan(&source.Digest, &yaml, &publisher); err != nil {
		return source, sol.PublicKey{}, notFound(err, "listed skill with this id")
	}
	source.YAML = string(yaml)
	wallet, err := sol.PublicKeyFromBase58(publisher)
	return source, wallet, err
}

// ReleaseEarnings ends the hold on every sale whose time has come.
func (c *Catalog) ReleaseEarnings(ctx context.Context) error {
	for {
		err := pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error { return c.releaseOne(ctx, tx) })
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("release earnings: %w", err)
		}
	}
}

func (c *Catalog) releaseOne(ctx context.Context, tx pgx.Tx) error {
	var id string
	if err := tx.QueryRow(ctx, `
		UPDATE sales SET state = 'released'
		WHERE id = (SELECT id FROM sales WHERE state = 'held' AND release_at <= $1 ORDER BY release_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id`, c.Now()).Scan(&id); err != nil {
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
