// Package testchain gives each test a chain of its own, which ends with the test.
package testchain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

// slotTime is no shorter because a finalized blockhash, which clients sign, has
// about 110 slots left to live, and must outlast a pause on a busy machine.
// A test that needs finality or expiry calls Advance.
const slotTime = 50 * time.Millisecond

// New starts an empty chain on which a transaction lands in the next block.
func New(t testing.TB) *chain.Chain {
	t.Helper()
	c, err := chain.Start(t.Context(), chain.Config{Dir: t.TempDir(), SlotTime: slotTime, LandingDelay: time.Millisecond})
	require.NoError(t, err)
	t.Cleanup(c.Stop)
	return c
}
