package testmarket

import (
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
)

// startSigner starts the market's signer, on the market's clock, and puts it in config.
func (m *Market) startSigner(config *marketplace.Config) {
	m.t.Helper()
	var err error
	m.Signer, err = signerd.StartLocal(m.t.Context(), signerd.LocalConfig{
		Folder: signerd.Folder(m.t.TempDir()), Network: config.Chain, Key: m.TreasuryKey, Market: config.PublicURL,
		Now: config.Now, Logger: config.Logger,
	})
	require.NoError(m.t, err)
	m.t.Cleanup(func() { require.NoError(m.t, m.Signer.Stop()) })
	config.Signer, config.SignerIdentity = m.Signer.Client, m.Signer.Identity()
}

// ExtendLog logs every entry so far, and has the signer sign the head.
func (m *Market) ExtendLog() {
	m.t.Helper()
	require.NoError(m.t, booklog.Extend(m.t.Context(), m.DB, m.Signer.Client))
}

// ChangeTreasury changes the signer's statement as an approved order would, and has the market store it.
func (m *Market) ChangeTreasury(change func(*custody.Treasury)) {
	m.t.Helper()
	require.NoError(m.t, m.Signer.Update(func(state *signerd.State) error {
		change(state.Statement.Treasuries[m.Chain.ID()])
		return nil
	}))
	require.NoError(m.t, m.Statements.Refresh(m.t.Context()))
}
