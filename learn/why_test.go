package learn_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
)

func TestEachStepAndValueKeepsItsEvidence(t *testing.T) {
	const token = "9c1f5e7a20b84d63aa41"
	record := func(word, id, answer string) learn.Recording {
		search := exchange("GET", "https://shop.example/find?q="+word, "", `{"id":"`+id+`"}`)
		item := exchange("GET", "https://shop.example/items/"+id, "", `{"name":"`+answer+`"}`)
		item.RequestHeader.Set("X-Api-Key", token)
		return learn.Recording{Inputs: map[string]string{"word": word}, Answer: answer, Exchanges: []learn.Exchange{search, item}}
	}
	skills, err := learn.Learn([]learn.Recording{record("rope", "710432", "Manila coil"), record("tar", "820917", "Pine pitch")}, "Show an item")
	require.NoError(t, err)

	why := skills[0].Local.Why
	require.Len(t, why, 2)
	require.Equal(t, "GET https://shop.example/find", why[0].Request)
	require.Equal(t, []string{"a later request sends what its response gave: item"}, why[0].Evidence)
	require.Contains(t, why[0].Values, skill.ValueReason{
		Where: "query q", Template: "${input.word}", Evidence: []string{"it holds what was typed, in every recording"},
	})
	require.Equal(t, []string{"its response holds the answer, in all 2 recordings"}, why[1].Evidence)
	require.Contains(t, why[1].Values, skill.ValueReason{
		Where: "path segment 2", Template: "${bind.item}", Evidence: []string{"an earlier response gave it, in every recording"},
	})
	text, err := json.Marshal(why)
	require.NoError(t, err)
	require.Contains(t, string(text), "${vault.x_api_key}")
	require.NotRegexp(t, token+"|rope|710432|Manila", string(text))
}
