package capture

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseStepKeepsSpacesInSelectorsAndText(t *testing.T) {
	for text, want := range map[string]Step{
		"fill form .search input {word}":          {Action: Fill, Selector: "form .search input", Value: "{word}"},
		"  Fill #q  with tea with milk ":          {Action: Fill, Selector: "#q", Value: "tea with milk"},
		`fill [title="a with b"] with {a} {b}`:    {Action: Fill, Selector: `[title="a with b"]`, Value: "{a} {b}"},
		`fill [title='it\'s ] with'] with it's`:   {Action: Fill, Selector: `[title='it\'s ] with']`, Value: "it's"},
		"fill #q with":                            {Action: Fill, Selector: "#q"},
		"select form select {size}":               {Action: Select, Selector: "form select", Value: "{size}"},
		"click nav > a:not(.a, .b)":               {Action: Click, Selector: "nav > a:not(.a, .b)"},
		"wait table td with {word}":               {Action: Wait, Selector: "table td", Value: "{word}"},
		"press Control+a":                         {Action: Press, Value: "Control+a"},
		"goto https://example.com/find?q={word}":  {Action: Goto, Value: "https://example.com/find?q={word}"},
		"drag li with {a} onto ul.done with Done": {Action: Drag, Selector: "li", Value: "{a}", Onto: "ul.done", OntoText: "Done"},
		"select-many select with A | {b}":         {Action: SelectMany, Selector: "select", Values: []string{"A", "{b}"}},
		"accept tea with milk":                    {Action: Accept, Value: "tea with milk"},
		"press #q with Enter":                     {Action: Press, Selector: "#q", Value: "Enter"},
		"close-tab":                               {Action: CloseTab},
	} {
		got, err := ParseStep(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
		again, err := ParseStep(got.String())
		require.NoError(t, err, text)
		require.Equal(t, want, again, text)
	}
}

func TestMistakenStepsAreRefusedWithoutABrowser(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "a step starts with",
		"tickle a":            "a step starts with",
		"click":               "needs a CSS selector",
		"fill with x":         "needs a CSS selector",
		"fill #q some words":  "fill SELECTOR with TEXT",
		"drag a":              "onto SELECTOR",
		"tab first":           "number of a tab",
		"new-tab file:///etc": "must start with http",
		"upload input with":   "path of a file",
		"press Entre":         "not a key",
		"fill #q {wrod}":      `no input is named "wrod"`,
		"goto about:blank":    "must start with http",
		"goto {word}":         "must start with http",
	} {
		step, err := ParseStep(text)
		if err == nil {
			err = step.Check(map[string]string{"word": "https://example.com"})
		}
		require.ErrorContains(t, err, want, text)
	}
}

func TestInputsAreNotReadAsTemplates(t *testing.T) {
	step, err := Step{Action: Fill, Selector: "#q", Value: `in {depot: {a}} or {{a}}`}.Filled(map[string]string{"a": "{b}"})
	require.NoError(t, err)
	require.Equal(t, `in {depot: {b}} or {a}`, step.Value)
}

func TestAnInputMayHaveAnyPlainName(t *testing.T) {
	inputs := map[string]string{"first name": "Kari", "größe": "38"}
	text, err := expand("{first name} {größe} {see below} "+Literal("{größe}"), inputs, func(value string) string { return value })
	require.NoError(t, err)
	require.Equal(t, "Kari 38 {see below} {größe}", text)
}

func FuzzParseStep(f *testing.F) {
	for _, seed := range []string{`fill a[b="c with"] with {d}`, "press Shift+Tab", `click a\`, "goto http://a/{d}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		step, err := ParseStep(text)
		if err != nil {
			return
		}
		require.NoError(t, step.checkForm())
		require.NotPanics(t, func() { _ = step.Check(map[string]string{"d": text}) })
	})
}

func TestStepsThatTheFirstReleaseStoredStillOpen(t *testing.T) {
	const stored = `[{"action":"goto","value":"https://shop.example/"},{"action":"login"},
		{"action":"fill","selector":"iframe >>> input","value":"{word}"},{"action":"select","selector":"select","value":"a | b"},
		{"action":"press","value":"Enter"},{"action":"click","selector":"a","value":"More"},{"action":"doubleclick","selector":"li"},
		{"action":"wait","selector":"body","value":"Found"},{"action":"wait-gone","selector":".busy"}]`
	var steps []Step
	require.NoError(t, json.Unmarshal([]byte(stored), &steps))
	for _, step := range steps {
		require.NoError(t, step.Check(map[string]string{"word": "rope"}))
	}
	again, err := json.Marshal(steps)
	require.NoError(t, err)
	require.JSONEq(t, stored, string(again))
}
