package identity_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/internal/skilltest"
)

func TestAnIDFollowsTheRequestsAndNotTheirNames(t *testing.T) {
	t.Parallel()
	search := skilltest.Parse(t, skilltest.Search)
	renamed := skilltest.Parse(t, strings.NewReplacer("word", "text", "stock", "goods").Replace(skilltest.Search))
	require.Equal(t, identity.Derive(search), identity.Derive(renamed))
	require.True(t, identity.SameRequests(search, renamed))

	byOwner := skilltest.Parse(t, strings.Replace(skilltest.Search, `"q"`, `"owner"`, 1))
	require.NotEqual(t, identity.Derive(search), identity.Derive(byOwner))
	require.Equal(t, []identity.Term{{Line: "body /owner={input}"}}, identity.TermsNotIn(byOwner, search))
}
