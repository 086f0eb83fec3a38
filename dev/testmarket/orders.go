package testmarket

import (
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Appoint makes these wallets the only admins, as the operator can on the signer's machine.
func (m *Market) Appoint(admins ...chain.Address) {
	m.t.Helper()
	require.NoError(m.t, m.Signer.ReplaceAdmins(admins))
	require.NoError(m.t, m.Statements.Refresh(m.t.Context()))
}

// Vote signs an order as admin, and runs the job that takes the signature to the signer.
func (m *Market) Vote(id string, admin solana.Key, choice orders.Choice) api.Order {
	m.t.Helper()
	ctx := m.t.Context()
	stored, err := m.Approvals.Order(ctx, id)
	require.NoError(m.t, err)
	order, err := orders.Parse(stored.Text)
	require.NoError(m.t, err)
	vote, err := order.Sign(ctx, admin, choice)
	require.NoError(m.t, err)
	_, err = m.Approvals.Vote(ctx, vote.Admin, id, api.OrderVote{Choice: choice, Signature: vote.Signature})
	require.NoError(m.t, err)
	require.NoError(m.t, m.AdvanceOrders(ctx))
	stored, err = m.Approvals.Order(ctx, id)
	require.NoError(m.t, err)
	return stored
}

// Approve has two admins sign an order, and returns it as it ended. They are added to any admins that the market has.
func (m *Market) Approve(id string) api.Order {
	m.t.Helper()
	if m.approvers == nil {
		m.approvers = []solana.Key{solana.NewKey(), solana.NewKey()}
		admins, err := m.Admins.Wallets(m.t.Context())
		require.NoError(m.t, err)
		m.Appoint(append(admins, m.approvers[0].Address(), m.approvers[1].Address())...)
	}
	if order := m.Vote(id, m.approvers[0], orders.Approve); order.State != orders.Waiting {
		return order
	}
	return m.Vote(id, m.approvers[1], orders.Approve)
}

// Order opens an order, has it approved, and requires that it is carried out.
func (m *Market) Order(action orders.Action) {
	m.t.Helper()
	order, err := m.Approvals.Open(m.t.Context(), action, Operator)
	require.NoError(m.t, err)
	order = m.Approve(order.ID)
	require.Equal(m.t, orders.Done, order.State, order.Note)
}
