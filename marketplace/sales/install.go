package sales

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// An Install is one wallet's purchase of a skill, with everything that decided how its price was split.
type Install struct {
	gate.Purchase
	Skill, Digest string
	// OwnSkill is set if the buyer published or commissioned the skill, and so need not pay for it.
	OwnSkill      bool
	PolicyVersion int
	Rates         attribution.Rates
	// Credits and Repairs are the ids of the credits, and the numbers of the versions, that Earnings reward.
	Credits []int64
	Repairs []int
	// Earnings, Infrastructure and Reserve add up to the price.
	Earnings                []Earning
	Infrastructure, Reserve usdc.Amount
	// The earnings are held from SoldAt until ReleaseAt, so that a refund can take them back.
	SoldAt, ReleaseAt time.Time
}

// An Earning is one wallet's part of an install, in one role.
type Earning struct {
	Wallet chain.Address
	Role   Role
	// The wallet gets Weight parts in OutOf of its role's pool.
	Weight, OutOf int64
	Amount        usdc.Amount
}

// A Role is the reason why a wallet earns from an install.
type Role string

// A contributor found some of the skill's routes. A maintainer repaired the skill.
const (
	Contributor Role = "contributor"
	Maintainer  Role = "maintainer"
)

// Sale books the install. A wallet pays for a skill only once.
func (i Install) Sale() Sale {
	sale := Sale{Kind: Installs, Record: i.record}
	for _, e := range i.Earnings {
		sale.Shares = append(sale.Shares, Share{accounts.Held.Of(e.Wallet), e.Amount})
	}
	sale.Shares = append(sale.Shares, Share{accounts.InstallRevenue, i.Infrastructure}, Share{accounts.Reserve, i.Reserve})
	return sale
}

func (i Install) record(ctx context.Context, tx pgx.Tx) error {
	tag, err := tx.Exec(ctx, `
		INSERT INTO sales (id, skill, buyer, digest, price, policy, rates, credits, repairs, sold_at, release_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (skill, buyer) WHERE NOT repaid DO NOTHING`,
		i.ID, i.Skill, i.Payer.String(), i.Digest, i.Amount, i.PolicyVersion, i.Rates, i.Credits, i.Repairs, i.SoldAt, i.ReleaseAt)
	if err != nil {
		return err
	}
	if boughtBefore := tag.RowsAffected() == 0; boughtBefore || i.OwnSkill {
		return ErrAlreadyOwned
	}
	batch := &pgx.Batch{}
	for _, e := range i.Earnings {
		batch.Queue(`INSERT INTO sale_shares (sale, wallet, role, weight, out_of, amount) VALUES ($1, $2, $3, $4, $5, $6)`,
			i.ID, e.Wallet.String(), string(e.Role), e.Weight, e.OutOf, e.Amount)
	}
	return tx.SendBatch(ctx, batch).Close()
}
