package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAnotherTaskOnTheSameRouteKeepsTheFirstInstalled(t *testing.T) {
	t.Parallel()
	lib := New(home.New(t.TempDir()))
	install := func(description, input, is string) string {
		where := []skill.Match{{Path: "/subject", Is: is, Value: "${input." + input + "}"}}
		s := &skill.Skill{
			Format: skill.Format, Local: skill.Local{Provenance: &skill.Provenance{}}, Name: "mail", Description: description, Site: "mail.example",
			Inputs:  []skill.Input{{Name: input, Type: skill.TypeString, Required: true}},
			Steps:   []skill.Step{{Method: "GET", Origin: "https://mail.example", Path: "/mail"}},
			Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/*", Where: where}},
		}
		require.NoError(t, lib.AssignIDs(s))
		require.NoError(t, lib.Install(s, Source{}))
		return s.ID
	}
	search := install("Search the inbox", "word", skill.Contains)
	read := install("Read the mail with a subject", "subject", skill.Equals)
	exact := install("Find a mail by its whole subject", "word", skill.Equals)
	require.Equal(t, read, install("Read the mail with a subject", "subject", skill.Equals), "learned again")
	require.Equal(t, search, install("Look through the inbox", "word", skill.Contains), "only worded anew")
	ids, err := lib.IDs()
	require.NoError(t, err)
	require.Len(t, ids, 3)
	require.ElementsMatch(t, []string{search, read, exact}, ids)
}
