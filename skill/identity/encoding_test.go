package identity_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/internal/skilltest"
)

func TestEachEncodingOfAValueMakesAnotherID(t *testing.T) {
	t.Parallel()
	ids := map[string]bool{}
	edits := []func(*skill.Step){
		func(*skill.Step) {},
		func(s *skill.Step) { s.Query[0].Encode = skill.Base64 },
		func(s *skill.Step) { s.Query[0].Encode = skill.Base64URL },
		func(s *skill.Step) { s.Encode = []skill.EncodedPart{{Segment: 1, As: skill.Base64}} },
		func(s *skill.Step) { s.Encode = []skill.EncodedPart{{Path: "/q", As: skill.Base64}} },
	}
	for _, edit := range edits {
		s := skilltest.Parse(t, skilltest.Search)
		last := &s.Steps[len(s.Steps)-1]
		last.Query = []skill.Pair{{Name: "f", Value: "${input.word}"}}
		edit(last)
		require.NoError(t, s.Validate())
		ids[identity.Derive(s)] = true
	}
	require.Len(t, ids, len(edits))
}
