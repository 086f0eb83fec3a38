package marketplace

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/approvals"
)

func (m *Market) wireOrders(config Config) {
	m.Approvals = &approvals.Service{
		DB: config.DB, Network: config.Chain.ID(), Identity: m.Statements.Identity, Statement: m.Statements.Current,
		Signatures: config.Chain, Payouts: m.Payouts, Sales: m.Sales, Admins: m.Admins, Now: config.Now,
	}
	m.orderWorker = approvals.Worker{Orders: m.Approvals, Signer: config.Signer, Refresh: m.Statements.Refresh}
}

// AdvanceOrders takes admins' signatures to the signer, and carries out what it has approved. Only a worker can.
func (m *Market) AdvanceOrders(ctx context.Context) error { return m.orderWorker.Advance(ctx) }
