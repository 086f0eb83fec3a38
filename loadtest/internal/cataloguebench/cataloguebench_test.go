package cataloguebench

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASliceIsRightOnAnotherInstallation(t *testing.T) {
	var table strings.Builder
	result, err := Run(t.Context(), []string{
		"-only", "trac/ticket,django-admin/search-users,django-admin/add-site", "-bin", testbin.Dir(t, "cmd/wayfare", "cmd/wayfared"),
	}, &table)
	require.NoError(t, err, table.String())
	require.Positive(t, result.Explored, table.String())
	result.Explored = 0
	require.Equal(t, Result{Scripts: 3, Skills: 3, Products: 2, SignedIn: 2, Writes: 1, Verified: 3, RightElsewhere: 3, FoundUnaided: 1}, result)
}

func TestWhatWasNeverListedCountsAgainstTheShareButIsNotWrong(t *testing.T) {
	listed := row{item: catalogue.Item{Listing: &api.Listing{}}}
	result := summarise(trial{rows: []row{listed}}, trial{rows: []row{{err: errors.New("cut short")}}})
	require.Equal(t, Result{Scripts: 2, Skills: 1, Products: 1, RightElsewhere: 1, Unfinished: 1}, result)
	require.ErrorContains(t, result.check(), "under 95%")

	require.NoError(t, Result{Scripts: 100, RightElsewhere: 95, Refused: 5}.check())
	require.ErrorContains(t, Result{Scripts: 100, RightElsewhere: 99, Wrong: 1}.check(), "wrong")
}

func TestAScriptIsFoundOnlyByASkillThatAsksTheSame(t *testing.T) {
	step := func(address string) skill.Step {
		path, query, _ := strings.Cut(strings.ReplaceAll(address, "{", "${input."), "?")
		s := skill.Step{Method: "GET", Path: path}
		for pair := range strings.SplitSeq(query, "&") {
			name, value, _ := strings.Cut(pair, "=")
			s.Query = append(s.Query, skill.Pair{Name: name, Value: value})
		}
		return s
	}
	for _, c := range []struct {
		explored, taught string
		isFound          bool
	}{
		{"/ticket/{id}", "/ticket/{number}", true},
		{"/{repo}/issues?q={query}", "/log/issues?q={word}&state=open", true},
		{"/{repo}", "/explore", false},
		{"/issues", "/issues?q={word}", false},
		{"/issues?q={query}", "/issues", false},
		{"/issues?q={query}", "/issues?label={label}", false},
		{"/timeline", "/timeline?kind=wiki", false},
		{"/search?q={query}&kind=code", "/search?q={word}&kind=wiki", false},
		{"/ticket/{id}", "/ticket/{id}/history", false},
	} {
		explored := exploredSkill{Probe: map[string]string{"repo": "log"}, answer: step(c.explored)}
		require.Equal(t, c.isFound, explored.hasRouteOf(step(c.taught)), c)
	}
}
