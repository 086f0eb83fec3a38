package home

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestASettingsFileIsReadWholeOrRefused(t *testing.T) {
	t.Parallel()
	h := New(t.TempDir())
	read := func(text string) (Settings, error) {
		require.NoError(t, os.WriteFile(h.settingsPath(), []byte(text), 0o600))
		return h.Settings()
	}
	s, err := read("\ufeff{\"Rediscovery_Cost\": 250000}\r\n")
	require.NoError(t, err)
	require.Equal(t, Settings{RediscoveryCost: new(25 * usdc.Cent), ExpectedUses: 1, Bounty: BountySettings{WaitSeconds: 120}}, s)
	for text, want := range map[string]string{
		`{"rediscovery_cots": 1}`:     "rediscovery_cots",
		`{"rediscovery_cost": 0.25}`:  "0.25",
		`{"rediscovery_cost": -1}`:    "must be from",
		`{"expected_uses": 0}`:        "must be from",
		`{"version": 2, "colour": 1}`: "upgrade",
		`{} {}`:                       "settings.json",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want, text)
	}
}
