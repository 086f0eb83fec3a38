package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestABaselineIgnoresOnlyWhatItsRunsDisagreeOn(t *testing.T) {
	t.Parallel()
	b := verify.NewBaseline([]byte(`{"took":"in 3 ms","rows":["a","b"],"ads":[1,2]}`), []byte(`{"took":"in 9 ms","rows":["a","b"],"ads":[2,1]}`))
	for answer, want := range map[string][2]bool{
		`{"took":"in 5 ms","rows":["a","b"],"ads":[2,1]}`:         {true, true},
		`{"took":"in 5 ms","rows":["b","a"],"ads":[1,2]}`:         {false, true},
		`{"took":"in 5 ms","rows":["a","b","c"],"ads":[1,2]}`:     {false, true},
		`{"took":"in 5 ms","rows":["a","b"],"ads":[1,2],"new":1}`: {false, true},
		`{"took":"in 5 ms","rows":["a"],"ads":[1,2]}`:             {false, false},
		`{"took":"in 5 ms","rows":["a","b"],"ads":[1,3]}`:         {false, false},
		`{"rows":["a","b"],"ads":[1,2]}`:                          {false, false},
		``:                                                        {false, false},
	} {
		require.Equal(t, want, [2]bool{b.Same([]byte(answer)), b.Within([]byte(answer))}, answer)
	}
}

func TestADeepAnswerHasBoundedPaths(t *testing.T) {
	t.Parallel()
	fields := verify.Fields([]byte(strings.Repeat(`{"a":`, 9000) + "1" + strings.Repeat("}", 9000)))
	require.Less(t, len(fields), 40)
}

func TestNonsenseFitsItsInput(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"string", "rope", `^[a-z]{11}$`}, {"string", "42", `^\d{9}$`}, {"string", "2026-03-01T10:00", `^29\d\d-01-17T10:00$`},
		{"integer", "", `^\d{9}$`}, {"number", "1.5", `^\d{9}$`}, {"boolean", "true", `^false$`},
	} {
		require.Regexp(t, c[2], skill.Input{Type: c[0]}.Nonsense(c[1]))
	}
}

func TestHarvestOffersWhatStandsWhereTheGivenValueDoes(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string][]string{
		`[{"town":"Oslo","land":"Norway"},{"town":"Bergen","land":"Norway"}]`: {"Bergen"},
		`{"town":"oslo","near":[{"town":"Drammen"}]}`:                         {"Drammen"},
		`{"near":[{"city":"Moss"}]}`:                                          {"Moss"},
		`["/w/Oslo","/w/Troms%C3%B8","/about/us"]`:                            {"Tromsø"},
		`[{"title":"Oslo harbour"},{"title":"Bergen tram"}]`:                  {"harbour"},
		`{"degrees":4}`: nil,
	} {
		require.Equal(t, want, verify.Harvest("city", "Oslo", []byte(answer)), answer)
	}
}
