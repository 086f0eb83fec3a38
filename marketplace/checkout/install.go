package checkout

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// An earning is one wallet's part of a sale, in one role.
type earning struct {
	wallet        chain.Address
	role          string
	weight, outOf int64
	amount        usdc.Amount
}

func split(price usdc.Amount, earners catalog.Earners, rates attribution.Rates) ([]earning, attribution.Shares) {
	deltas, total := make([]int64, len(earners.Contributors)), int64(0)
	for i, contributor := range earners.Contributors {
		deltas[i], total = int64(contributor.Delta), total+int64(contributor.Delta)
	}
	shares := rates.Split(price, deltas, len(earners.Maintainers))
	var earnings []earning
	for i, wallet := range earners.Maintainers {
		at := slices.IndexFunc(earnings, func(e earning) bool { return e.wallet == wallet })
		if at < 0 {
			at, earnings = len(earnings), append(earnings, earning{wallet: wallet, role: "maintainer", outOf: int64(len(earners.Maintainers))})
		}
		earnings[at].weight++
		earnings[at].amount += shares.Maintainers[i]
	}
	for i, contributor := range earners.Contributors {
		earnings = append(earnings, earning{contributor.Wallet, "contributor", deltas[i], total, shares.Contributors[i]})
	}
	return slices.DeleteFunc(earnings, func(e earning) bool { return e.amount == 0 }), shares
}

// Install is the sale of goods, split among earners under the policy in force.
func (c *Checkout) Install(purchase gate.Purchase, goods catalog.Goods, earners catalog.Earners, current policy.Policy) sales.Sale {
	earnings, shares := split(purchase.Amount, earners, current.Split)
	now := c.now()
	sale := sales.Sale{Kind: sales.Installs}
	for _, e := range earnings {
		sale.Shares = append(sale.Shares, sales.Share{To: accounts.Held.Of(e.wallet), Amount: e.amount})
	}
	sale.Shares = append(sale.Shares, sales.Share{To: accounts.InstallRevenue, Amount: shares.Infrastructure}, sales.Share{To: accounts.Reserve, Amount: shares.Reserve})
	sale.Record = func(ctx context.Context, tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO sales (id, skill, buyer, digest, price, policy, rates, credits, repairs, sold_at, release_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (skill, buyer) WHERE NOT repaid DO NOTHING`,
			purchase.ID, goods.ID, purchase.Payer.String(), goods.Digest, purchase.Amount, current.Version, current.Split, earners.Credits, earners.Repairs, now, now.Add(current.Hold()))
		if err != nil {
			return err
		}
		if tag.RowsAffected() == 0 || purchase.Payer == goods.Publisher || purchase.Payer.String() == goods.Commissioner {
			return sales.ErrAlreadyOwned
		}
		batch := &pgx.Batch{}
		for _, e := range earnings {
			batch.Queue(`INSERT INTO sale_shares (sale, wallet, role, weight, out_of, amount) VALUES ($1, $2, $3, $4, $5, $6)`,
				purchase.ID, e.wallet.String(), e.role, e.weight, e.outOf, e.amount)
		}
		return tx.SendBatch(ctx, batch).Close()
	}
	return sale
}
