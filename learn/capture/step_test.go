package capture

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseStepKeepsSpacesInSelectorsAndText(t *testing.T) {
	for text, want := range map[string]Step{
		"fill form .search input {word}":         {Fill, "form .search input", "{word}"},
		"  Fill #q  with tea with milk ":         {Fill, "#q", "tea with milk"},
		`fill [title="a with b"] with {a} {b}`:   {Fill, `[title="a with b"]`, "{a} {b}"},
		`fill [title='it\'s ] with'] with it's`:  {Fill, `[title='it\'s ] with']`, "it's"},
		"fill #q with":                           {Fill, "#q", ""},
		"select form select {size}":              {Select, "form select", "{size}"},
		"click nav > a:not(.a, .b)":              {Click, "nav > a:not(.a, .b)", ""},
		"wait table td with {word}":              {Wait, "table td", "{word}"},
		"press Control+a":                        {Press, "", "Control+a"},
		"goto https://example.com/find?q={word}": {Goto, "", "https://example.com/find?q={word}"},
	} {
		got, err := ParseStep(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestMistakenStepsAreRefusedWithoutABrowser(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "a step starts with",
		"hover a":            "a step starts with",
		"click":              "needs a CSS selector",
		"fill with x":        "needs a CSS selector",
		"fill #q some words": "fill SELECTOR with TEXT",
		"press Entre":        "not a key",
		"fill #q {wrod}":     `no input is named "wrod"`,
		"goto about:blank":   "must start with http",
		"goto {word}":        "must start with http",
	} {
		step, err := ParseStep(text)
		if err == nil {
			err = step.Check(map[string]string{"word": "https://example.com"})
		}
		require.ErrorContains(t, err, want, text)
	}
}

func TestInputsAreNotReadAsTemplates(t *testing.T) {
	step, err := Step{Fill, "#q", `in {depot: {a}} or {{a}}`}.Filled(map[string]string{"a": "{b}"})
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
