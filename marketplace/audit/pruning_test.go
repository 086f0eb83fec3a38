package audit_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func TestTheAuditComparesTotalsOnANodeThatForgetsWhileItIsRead(t *testing.T) {
	t.Parallel()
	m, _ := toppedUp(t)
	require.NoError(t, m.Cluster.Fund(t.Context(), m.Treasury, int64(usdc.Cent)))
	forgotten, err := m.Chain.Tip(t.Context(), chain.Confirmed)
	require.NoError(t, err)
	m.Blocks(200)

	// The node has lost all the treasury's transfers, and loses more slots whenever it is asked.
	var lostSince atomic.Int64
	node, _ := m.LyingNode(func(method string) string {
		switch method {
		case "getFirstAvailableBlock":
			return fmt.Sprint(forgotten.Slot + lostSince.Add(50))
		case "getSignaturesForAddress":
			return "[]"
		}
		return ""
	})

	report, err := audit.Run(t.Context(), m.DB, node, m.Signer.Identity(), m.Signer.Client)
	require.NoError(t, err)
	require.Equal(t, usdc.Cent, report.Gap)
	require.Len(t, report.Findings, 1, "the top-up is not called missing")
}
