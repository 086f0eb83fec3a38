package sensitive_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/sensitive"
)

func TestNamesAreToldFromTokens(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"getItemsByUserId", "oauth2ClientId", "getHTTPStatus", "recommendations", "UNCATEGORISED", "exportCsvReport"} {
		require.False(t, sensitive.HoldsToken(name), name)
	}
	for _, token := range []string{"d41d8cd98f00b204", "qXzvKpwRtnBbHj", "kfjw83hdns72md", "zqkfjwhdnsmdplwoeirutyxa", "Bearer AKIA5T7QX2M9PLW3"} {
		require.True(t, sensitive.HoldsToken(token), token)
	}
}
