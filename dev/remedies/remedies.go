// Package remedies lets a test check that an edge has words of its own for every remedy of the core.
package remedies

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay/advice"
)

// RequireWorded fails if wording leaves a kind in its neutral words, or puts a fact in a command unquoted.
// root is the path of the module's folder.
func RequireWorded(t *testing.T, root string, wording advice.Wording) {
	t.Helper()
	source, err := os.ReadFile(root + "/replay/advice/remedy.go")
	require.NoError(t, err)
	kinds := regexp.MustCompile(`(\w+) +Kind = "(.*)"`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, kinds)
	for _, kind := range kinds {
		require.NotEqual(t, kind[2], wording(advice.Remedy{Kind: advice.Kind(kind[2])}), "advice.%s has no words", kind[1])
		const hostile = "a;id;b"
		worded := wording(advice.Remedy{Kind: advice.Kind(kind[2]), Skill: hostile, Bounty: hostile, Origin: hostile, Secret: hostile})
		require.NotRegexp(t, "[^']"+hostile, worded, "advice.%s", kind[1])
	}
}
