package marketplace_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAReplicaRefusesSettingsThatTheSignersStatementContradicts(t *testing.T) {
	t.Parallel()
	m, stranger := testmarket.New(t), custody.IdentityKey(solana.NewKey()).Identity()
	wrongToken, err := client.New(client.Config{URL: m.Signer.URL, Token: "another"})
	require.NoError(t, err)
	for want, change := range map[string]func(*marketplace.Config){
		"the signer's treasury is":   func(c *marketplace.Config) { c.Treasury = solana.NewKey().Address() },
		"must not be the treasury's": func(c *marketplace.Config) { c.FeePayer = m.TreasuryKey },
		"does not accept this token": func(c *marketplace.Config) { c.Signer = wrongToken },
		"does not carry":             func(c *marketplace.Config) { c.SignerIdentity = stranger },
		stranger.String():            func(c *marketplace.Config) { c.SignerIdentity, c.Signer = stranger, nil },
	} {
		config := m.Config
		change(&config)
		_, err := marketplace.New(t.Context(), config)
		require.ErrorContains(t, err, want)
	}
}

func TestAWorkerStartsWhileTheSignerIsDownOnceItHasAStatement(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	require.NoError(t, m.Signer.Stop())
	require.Equal(t, m.Treasury, m.Replica(m.Config).Treasury)

	config := m.Config
	config.DB = testdb.New(t)
	_, err := marketplace.New(t.Context(), config)
	require.ErrorIs(t, err, statement.ErrNone)
	require.ErrorIs(t, err, client.ErrUnreachable)
}
