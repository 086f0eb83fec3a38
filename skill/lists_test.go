package skill_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

func TestAListStandsOnlyWhereItCanBeRepeatedOrJoined(t *testing.T) {
	for body, isValid := range map[string]bool{
		`{"a":["${input.tags}"],"b":[{"id":${input.tags|bare},"note":"]"}]}`: true,
		`{"a":"${input.tags|commas}"}`:                                       true,
		`{"a":"${input.tags}"}`:                                              false,
		`{"a":["x","${input.tags}"]}`:                                        false,
		`{"a":[{"b":"${input.tags}","c":["${input.tags}"]}]}`:                false,
		`{"a":"${input.tags.0}"}`:                                            false,
	} {
		s := skill.Skill{
			Format: skill.NewestFormat, ID: "a", Name: "a", Site: "shop.example",
			Inputs:  []skill.Input{{Name: "tags", Type: skill.TypeArray}},
			Steps:   []skill.Step{{Method: "POST", Origin: "https://shop.example", Path: "/", Body: &skill.Body{Kind: skill.JSON, Text: body}}},
			Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
		}
		require.Equal(t, isValid, s.Validate() == nil, "%s: %v", body, s.Validate())
	}
}

func TestAnInputOfOneValueRefusesAListButTakesJSONText(t *testing.T) {
	text, list := skill.Input{Name: "note", Type: skill.TypeString}, skill.Input{Name: "tags", Type: skill.TypeArray}
	require.NoError(t, text.Check(`["a","b"]`))
	require.ErrorContains(t, text.Check(skill.List("a", "b")), "takes one value")
	require.NoError(t, list.Check("[draft] notes"))
	require.Error(t, list.Check(`[["a"]]`))
	require.Error(t, list.Check(skill.List(make([]string, skill.MaxListItems+1)...)))
}
