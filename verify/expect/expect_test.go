package expect_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wayfare-market/wayfare/verify/expect"
)

func TestAnAnswerHoldsWholeWordsAndNumbersHoweverTheyAreWritten(t *testing.T) {
	for _, c := range []struct {
		answer, text string
		held         bool
	}{
		{`{"price": 12.5}`, "$12.50", true},
		{`{"price": "12,50 €"}`, "12.5", true},
		{`[{"text": "Now only $1,299.00!"}]`, "1299", true},
		{`{"preis": "1.299,50"}`, "1,299.5", true},
		{`{"weight": 1.125}`, "1.125", true},
		{`{"weight": 0.125}`, "0,125", true},
		{`{"price": 112.5}`, "12.50", false},
		{`{"price": "12.55"}`, "12.5", false},
		{`{"price": "12.50"}`, "12", false},
		{`{"text": "High water is at 06:10 today."}`, "06:10", true},
		{`{"text": "IN  STOCK"}`, "in stock", true},
		{`{"text": "restocked"}`, "stock", false},
		{`{"text": "東京の天気は晴れです"}`, "晴れ", true},
		{`{"text": "Größe: M"}`, "größe m", true},
		{`{"open": false}`, "false", true},
		{`{"price": null}`, "price", false},
		{`["in", "stock"]`, "in stock", false},
		{`{"text": "$"}`, "$", false},
		{`not JSON`, "JSON", false},
	} {
		assert.Equal(t, c.held, expect.Holds(json.RawMessage(c.answer), c.text), "%q in %s", c.text, c.answer)
	}
}

func TestTextsThatEveryAnswerHoldsTellNothing(t *testing.T) {
	texts := []string{"shop", "blog"}
	menu := []json.RawMessage{json.RawMessage(`"shop blog: rope"`), json.RawMessage(`"shop blog: lamp"`)}
	assert.False(t, expect.Telling(menu, texts))
	assert.True(t, expect.Telling([]json.RawMessage{menu[0], json.RawMessage(`"blog"`)}, texts))
}
