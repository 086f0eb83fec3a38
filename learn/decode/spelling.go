package decode

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// written is a query or a form as it was sent.
type written struct {
	// text is empty for a multipart form, which escapes nothing.
	text    string
	charset string
	// hasSemicolons says that they separated the pairs. In text they have been replaced by &.
	hasSemicolons bool
}

// Spell makes a step write its query and its form as the series' requests did.
func (t Series) Spell(step *skill.Step) {
	if len(step.Query) > 0 {
		step.Spelling = t.spelling(step.Query, func(c *Call) written { return c.query })
		// A browser's form writes a space as +, so its server must accept that. The server of a script's request may
		// not, so %20 is sent unless a recording shows a +.
		showsPlus := slices.ContainsFunc(t, func(c *Call) bool { return strings.Contains(c.query.text, "+") })
		if !t[0].Navigates && !showsPlus && slices.ContainsFunc(step.Query, mayHoldSpace) {
			step.Spelling.Space = skill.PercentSpace
		}
	}
	if step.Body != nil && len(step.Body.Fields) > 0 {
		step.Body.Spelling = t.spelling(step.Body.Fields, func(c *Call) written { return c.form })
	}
}

func mayHoldSpace(pair skill.Pair) bool {
	return template.Uses(pair.Name+pair.Value, template.Input) || template.Uses(pair.Name+pair.Value, template.Bind) ||
		template.Uses(pair.Value, template.Vault)
}

// spelling reads the spelling of one part of the requests, and marks the pairs that were sent as bare keys.
func (t Series) spelling(pairs []skill.Pair, part func(*Call) written) skill.Spelling {
	var spelling skill.Spelling
	var sent, typed string
	for _, c := range t {
		w := part(c)
		spelling.Charset = cmp.Or(spelling.Charset, w.charset)
		spelling.Semicolons = spelling.Semicolons || w.hasSemicolons
		for pair := range strings.SplitSeq(w.text, "&") {
			sent += strings.Replace(pair, "=", "&", 1) + "&"
		}
		plain, _ := url.QueryUnescape(w.text) // Text with a broken escape shows nothing about inputs.
		for _, input := range c.Example.Inputs {
			typed += strings.Repeat(input, strings.Count(plain, input))
		}
	}
	if strings.Contains(sent, skill.PercentSpace) {
		spelling.Space = skill.PercentSpace
	}
	for _, mark := range strings.Split(skill.Unescapable, "") {
		// A page often escapes what was typed, and leaves the same punctuation alone in its own text.
		escaped, inInputs := strings.Count(strings.ToUpper(sent), fmt.Sprintf("%%%02X", mark)), strings.Count(typed, mark)
		if !strings.Contains(sent, mark) || escaped > inInputs {
			continue
		}
		if spelling.Unescaped += mark; inInputs > 0 && escaped == 0 {
			spelling.UnescapedInValues += mark
		}
	}
	markBareKeys(pairs, part(t[0]).text, t[0].Example)
	return spelling
}

// markBareKeys finds the keys that had no equals sign, as in ?archived&page=2.
func markBareKeys(pairs []skill.Pair, sent string, example *Example) {
	for key := range strings.SplitSeq(sent, "&") {
		key, err := url.QueryUnescape(key)
		if err != nil || key == "" {
			continue
		}
		for i, pair := range pairs {
			if name, _ := template.Fill(pair.Name, template.Plain, example.Lookup()); name == key && pair.Value == "" {
				pairs[i].Bare = true
			}
		}
	}
}
