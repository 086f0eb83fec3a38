package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

func TestTheMarginsPageShowsEachFlowAsTheAuditDoes(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	c.SetGas(200 * usdc.Dollar)
	must(c.Buyer(usdc.Dollar).TopUp(t.Context(), usdc.Dollar))(t)
	topUps := c.Audit().Margins[0]
	shown := c.As(c.Admin()).Get("/admin/margins").Main()
	for _, text := range []string{"top-up", "10,001", topUps.Revenue.String(), "$0.002001", topUps.Margin.String()} {
		require.Contains(t, shown, text)
	}
	require.NotContains(t, shown, "no transaction")

	c.Wait(48 * time.Hour)
	shown = c.As(c.Admin()).Get("/admin/margins").Main()
	require.Contains(t, shown, "no transaction")
	require.Contains(t, shown, "top-up")
}
