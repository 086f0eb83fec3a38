// Package skilltest holds the skill that the tests of the format, its ids and its exports start from.
package skilltest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

// Search is a valid skill with one POST.
const Search = `format: wayfare/v1
id: shop
name: find-stock
description: Find stock
site: shop.example
inputs: [{name: word, type: string, required: true}]
steps:
  - method: POST
    origin: https://api.shop.example
    path: /search
    headers: [{name: Accept, value: application/json}]
    body: {kind: json, text: '{"q":"${input.word}"}'}
outcome:
  as: data
  from: {in: json, rows: /items/*}
  fields: [{path: /*/name, type: string}]
`

// Parse fails the test unless text is a valid skill.
func Parse(t testing.TB, text string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse([]byte(text))
	require.NoError(t, err)
	return s
}
