package apps

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachMarkNamesOneRepair(t *testing.T) {
	for seed := range uint64(20) {
		d, seen := NewData(seed), map[string]bool{}
		for _, r := range d.Repairs {
			require.Equal(t, []Repair{r}, d.Like(r))
			// Marks of one length cannot hold each other.
			require.Len(t, r.Code+r.Serial, 16)
			seen[r.Code], seen[r.Serial] = true, true
		}
		require.Len(t, seen, 2*Variety*Variety*Variety)
	}
}

func TestASecondInstallationHasOtherDataAndAnotherAccount(t *testing.T) {
	first, second := NewData(1), NewData(2)
	require.Equal(t, first, NewData(1))
	require.NotEqual(t, first.Username, second.Username)
	require.NotEqual(t, first.Password, second.Password)
	require.NotContains(t, first.Accounts(), second.Colleague)
	require.NotEqual(t, first.Username, first.Colleague.Username)
	for _, r := range second.Repairs {
		require.NotContains(t, first.Repairs, r)
	}
}
