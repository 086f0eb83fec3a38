package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestFeedbackOnABoughtSkillIsCounted(t *testing.T) {
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Find stock in the shop")
	settleIn(t, m, m.Buyer(usdc.Dollar))
	require.Contains(t, jsonOf[failure](t, 1, "feedback", listing.ID, "failed").Error, "no such skill is installed")
	jsonOf[resolve.Resolution](t, 0, "resolve", "shop stock", "--input", "word=lamp")
	require.Contains(t, jsonOf[failure](t, exitUsage, "feedback", listing.ID, "meh").Error, "worked or failed")

	receipt := jsonOf[api.FeedbackReceipt](t, 0, "feedback", listing.ID, "Failed")
	require.True(t, receipt.Counted, receipt.Reason)
	require.Less(t, receipt.Reliability, listing.Health.Reliability)
}
