package advice

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

var bracketed Wording = func(r Remedy) string { return "<" + string(r.Kind) + r.Skill + ">" }

func TestARemedySurvivesWrappingAndIsWordedOnce(t *testing.T) {
	noWallet := NewError("there is no wallet", CreateWallet)
	err := errors.Join(fmt.Errorf("pay: %w", noWallet), fmt.Errorf("sign: %w", noWallet))
	require.ErrorIs(t, err, noWallet)
	require.EqualError(t, noWallet, "there is no wallet")
	require.Equal(t, "pay: there is no wallet\nsign: there is no wallet: <make one>", bracketed.Explain(err))

	note := Textf("Failed: %v.", noWallet).Then(Textf("%s", Remedy{Kind: ForgetSkill, Skill: "-7"}))
	require.Equal(t, "Failed: there is no wallet: <make one>. <forget the skill-7>", bracketed.Text(note))
	require.True(t, note.Holds(CreateWallet))
	require.False(t, note.Holds(Confirm))
}

func TestOnlyRemediesAreWordedInJSON(t *testing.T) {
	value := struct {
		Next  Text   `json:"next,omitzero"`
		Notes []Text `json:"notes"`
	}{Notes: []Text{Of(CreateWallet), Plain("100% & make one"), Textf("The site says %s.", "%s \xff")}}
	encoded, err := bracketed.JSON(value)
	require.NoError(t, err)
	require.JSONEq(t, `{"notes":["<make one>","100% & make one","The site says %s \ufffd."]}`, string(encoded))
}
