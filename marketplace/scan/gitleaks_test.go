package scan

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGitleaksRulesForFormsAreUsable(t *testing.T) {
	t.Parallel()
	require.Greater(t, len(keyRules()), 100)
	for _, rule := range keyRules() {
		_, err := regexp.Compile(rule.Regex)
		require.NoError(t, err, rule.ID)
		require.NotEmpty(t, rule.Keywords, rule.ID)
	}
	hex := strings.Repeat("9f86d081", 4)
	for _, ordinary := range []string{
		"SK" + hex, "EAAAB3NzaC1yc2EAAAADAQABAAAB", `algolia_key = "` + hex + `"`,
		"ACCAFINANCIALREPORTS", "sk_test_placeholder", "eyJrIjoi" + strings.Repeat("OWY4NmQwODEt", 7),
	} {
		require.False(t, holdsProviderKey(ordinary), ordinary)
	}
}
