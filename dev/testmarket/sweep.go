package testmarket

import (
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/sales"
)

// Sweep does at once what the periodic jobs would have done by now on the market's clock:
// it checks the skills that are due, expires what is old, and pays the refunds that follow.
func (m *Market) Sweep() {
	m.t.Helper()
	ctx := m.t.Context()
	require.NoError(m.t, m.Trust.Sweep(ctx))
	require.NoError(m.t, m.Trust.Expire(ctx))
	require.NoError(m.t, sales.Refund(ctx, m.DB))
}
