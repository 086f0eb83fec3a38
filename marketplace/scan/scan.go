// Package scan reads a submitted skill for what must not be published: secrets, personal data, and requests that carry
// a caller's values to another site.
//
// An error says where the problem is, and never quotes the value. A warning becomes a public caveat on the listing, so
// it is always one of a few fixed sentences.
package scan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// The warnings.
const (
	maybeSecret       = "It holds a constant that may be a key or a token."
	maybePersonal     = "It holds a constant that may be personal data."
	callsOtherSite    = "It also reads from another site, and sends that site nothing of the caller's."
	usesHostedService = "It sends inputs to a service on another host, which the site's own code names."
	namesOtherSite    = "It gives its site an address on another site, which its site may then call."
)

const maxErrors = 20

type report struct {
	errs, warnings []string
	// actsForCaller is set for a skill that signs in or writes.
	actsForCaller bool
}

func (r *report) refuse(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(r.errs) < maxErrors && !slices.Contains(r.errs, text) {
		r.errs = append(r.errs, text)
	}
}

func (r *report) warn(text string) {
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// Skill scans s and its probe. Any of errs forbids publishing them. warnings are doubts, which are listed as caveats.
func Skill(s *skill.Skill, probe map[string]string) (errs, warnings []string) {
	r := report{actsForCaller: s.NeedsLogin() || effects.MayWrite(s)}
	r.checkDestinations(s)
	for _, t := range slices.Concat(skillTexts(s), probeTexts(s, probe)) {
		r.checkContents(t)
		r.checkAddresses(s, t)
	}
	return r.errs, r.warnings
}

// InvolvesOtherSite reports whether s calls another site, or gives its own site an address on another, in one of the
// ways that Skill only warns about.
func InvolvesOtherSite(s *skill.Skill) bool {
	_, warnings := Skill(s, nil)
	return slices.ContainsFunc(warnings, func(w string) bool {
		return w == callsOtherSite || w == namesOtherSite || w == usesHostedService
	})
}

// A text is one string of a submission.
type text struct {
	// place is the text's path in the skill, such as steps[0].query[1].value. It is safe to show, since it is made of
	// the format's own keys.
	place string
	// name is the name of the parameter or input that has this value, if any.
	name, value string
	// sent is set for a part of a request, and free for text that a person may have typed. Texts with neither are ids,
	// names and selectors.
	sent, free bool
}

// skillTexts returns every string in a skill. It walks the skill's JSON, so that a field which is later added to the
// format is scanned too.
func skillTexts(s *skill.Skill) []text {
	encoded, _ := json.Marshal(s) // Strings, numbers and lists always encode.
	var tree any
	_ = json.Unmarshal(encoded, &tree)
	var texts []text
	var walk func(at text, node any)
	walk = func(at text, node any) {
		switch node := node.(type) {
		case string:
			at.value = node
			texts = append(texts, at)
		case []any:
			for i, item := range node {
				walk(text{place: fmt.Sprintf("%s[%d]", at.place, i), sent: at.sent}, item)
			}
		case map[string]any:
			_, isStep := node["method"]
			for _, key := range slices.Sorted(maps.Keys(node)) {
				member := text{place: strings.TrimPrefix(at.place+"."+key, ".")}
				member.free = key == "description" || key == "default"
				member.sent = at.sent || isStep && slices.Contains([]string{"path", "query", "headers", "body"}, key)
				if key == "value" || key == "default" || key == "equals" {
					member.name = nameIn(node)
				}
				walk(member, node[key])
			}
		}
	}
	walk(text{}, tree)
	return texts
}

// nameIn returns the name of a pair or an input, or the field that a guard or a match reads.
func nameIn(node map[string]any) string {
	if name, ok := node["name"].(string); ok {
		return name
	}
	if path, _ := node["path"].(string); strings.HasPrefix(path, "/") {
		return path[strings.LastIndex(path, "/")+1:]
	}
	return ""
}

func probeTexts(s *skill.Skill, probe map[string]string) []text {
	var texts []text
	for _, name := range slices.Sorted(maps.Keys(probe)) {
		place := "the probe"
		if at := slices.IndexFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name }); at >= 0 {
			place = fmt.Sprintf("the probe's value for inputs[%d]", at)
		}
		texts = append(texts, text{place: "a name in the probe", value: name},
			text{place: place, name: name, value: probe[name], free: true})
	}
	return texts
}
