package markets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMarketHearsOfNoPrivateOrigin(t *testing.T) {
	t.Parallel()
	for origin, want := range map[string]bool{
		"http://127.0.0.1:8001": false, "http://10.1.2.3": false, "http://[fd00::1]": false, "http://wiki": false,
		"https://wiki.corp.internal": false,
		"https://93.184.216.34":      true, "https://[2606:2800:220:1::1]": true,
	} {
		may, err := MayName(t.Context(), "https://market.example", origin)
		require.NoError(t, err)
		assert.Equal(t, want, may, origin)
	}
}
