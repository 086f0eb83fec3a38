package testmarket

import (
	"context"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Dummies gives each value to the input "word".
func Dummies(values ...string) (dummies []map[string]string) {
	for _, value := range values {
		dummies = append(dummies, map[string]string{"word": value})
	}
	return dummies
}

// ShopBounty asks for what a ShopSkill does.
func ShopBounty(shop *skill.Skill, fee usdc.Amount) api.BountyRequest {
	return api.BountyRequest{URL: shop.Steps[0].Origin, Intent: shop.Description, Fee: fee,
		Dummies: Dummies("rope", "ladder", "lamp", "lad", "amp")}
}

// PostBounty posts a bounty, and fails the test if the market refuses it.
func (m *Market) PostBounty(requester *Buyer, request api.BountyRequest) api.Bounty {
	m.t.Helper()
	posted, _, err := requester.PostBounty(m.t.Context(), request)
	require.NoError(m.t, err)
	return posted
}

// Delivery is the delivery of s, which the market will run with the bounty's first example.
func (m *Market) Delivery(s *skill.Skill) api.Delivery {
	m.t.Helper()
	source, err := s.Marshal()
	require.NoError(m.t, err)
	return api.Delivery{YAML: string(source)}
}

// Deliver has worker take a bounty's lease and deliver s, runs the check, and returns the lease.
func (m *Market) Deliver(worker *Buyer, id string, s *skill.Skill) api.Lease {
	m.t.Helper()
	ctx := m.t.Context()
	_, err := worker.TakeLease(ctx, id)
	require.NoError(m.t, err)
	_, err = worker.Deliver(ctx, id, m.Delivery(s))
	require.NoError(m.t, err)
	check := bounty.CheckArgs{Bounty: id}
	require.NoError(m.t, m.DB.QueryRow(ctx, `SELECT lease FROM bounties WHERE id = $1`, id).Scan(&check.Lease))
	require.NoError(m.t, m.Bounties.Checker.Check(ctx, &river.Job[bounty.CheckArgs]{Args: check}))
	lease, err := worker.Lease(ctx, id)
	require.NoError(m.t, err)
	return lease
}

// Validator returns a new wallet that has staked all it had.
func (m *Market) Validator(stake usdc.Amount) *Buyer {
	m.t.Helper()
	validator := m.Buyer(stake)
	_, err := validator.AsValidator().Stake(m.t.Context(), stake)
	require.NoError(m.t, err)
	return validator
}

// Attestation is b's signed verdict on a bounty's delivery. It says that b has looked at the answers.
func (b *Buyer) Attestation(id string, delivered *skill.Skill, works bool) api.Attestation {
	signature, _ := chain.SignText(context.Background(), b.Key,
		[]byte(api.VerdictMessage(id, delivered.Digest(), works))) // The key is well formed.
	return api.Attestation{Works: works, Looked: true, Signature: signature}
}
