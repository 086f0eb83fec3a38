package plan

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// provenance says where each of the skill's constants came from.
func (p *plan) provenance(s *skill.Skill, all classify.Accesses) *skill.Provenance {
	o := all[p.Outcome[0].Example].Origins()
	evidence := provenance.Evidence{
		Guest:        &o.Guest,
		Programs:     o.Programs,
		SignedIn:     s.NeedsLogin(),
		RecordKeys:   recordKeys(p.Outcome, s.Outcome),
		PageControls: map[string]bool{},
	}
	evidence.Data, evidence.TaskWords = p.localValues, taskWords(s, p.Outcome[0].Example.Teaching.Intent)
	for _, text := range awaitedTexts(s) {
		if p.Outcome[0].Example.HoldsData(text) {
			evidence.Data = append(evidence.Data, text)
		}
	}
	for _, c := range p.Outcome {
		evidence.Own = append(evidence.Own, provenance.Own{Personal: o.Personal[c.Example], Before: c.Index})
		evidence.SignedIn = evidence.SignedIn || c.Index >= o.SignedInFrom[c.Example]
	}
	if l := p.Outcome[0].Example.Login; l != nil {
		evidence.SignInName = path.Base(strings.TrimSuffix(l.Call.Address().Path, "/"))
	}
	for _, in := range s.Inputs {
		evidence.PageControls[in.Name] = decode.OptionName().MatchString(in.Name) ||
			s.Paging != nil && (in.Name == s.Paging.Input || in.Name == s.Paging.Size)
	}
	found := &skill.Provenance{Assessments: evidence.Assessments(s), Taught: p.Outcome[0].Example.InputNames()}
	found.Assessments = append(found.Assessments, evidence.Mentions(s.Description, p.steps.variableValues(s))...)
	for _, address := range o.Scripts {
		if u, err := url.Parse(address); err == nil && !p.Outcome[0].Example.Private.IsIn(address) {
			u.User, u.RawQuery, u.Fragment = nil, "", ""
			found.Scripts = append(found.Scripts, u.String())
		}
	}
	return found
}

// taskWords returns the names of routes such as /api/stock, where the intent is "Find stock". A route needs a
// name, so a path with only one has no room for the user's data.
func taskWords(s *skill.Skill, intent string) (found []string) {
	for _, step := range s.Steps {
		var names []string
		for _, c := range sharing.Constants((&skill.Skill{Steps: []skill.Step{{Path: step.Path}}})) {
			if sharing.ByForm(s, c).Standing != skill.Shareable {
				names = append(names, c.Value)
			}
		}
		if len(names) == 1 && slices.Contains(strings.Fields(intent), names[0]) {
			found = append(found, names[0])
		}
	}
	return found
}

// variableValues returns what the plan's requests sent, and the skill leaves to an input, the vault or a binding.
func (steps stepsByCall) variableValues(s *skill.Skill) (values []string) {
	var blanks []string
	for _, c := range slices.SortedFunc(slices.Values(sharing.Constants(s)), func(a, b skill.Constant) int { return len(b.Value) - len(a.Value) }) {
		if len(c.Value) > decode.ShortInput {
			blanks = append(blanks, c.Value, " ")
		}
	}
	withoutConstants := strings.NewReplacer(blanks...)
	for _, c := range steps.calls() {
		for _, sent := range c.Slots {
			values = append(values, withoutConstants.Replace(sent.Value))
		}
	}
	return values
}

// recordKeys returns the keys that all the rows of a list share, in an answer with at least two of them.
func recordKeys(t decode.Series, o skill.Outcome) map[string]bool {
	keys := map[string]bool{}
	if o.As == skill.AsList || o.As == skill.AsPage || o.As == skill.AsStatus {
		// These are Wayfare's own field names, whatever the site. A page's labels are not, and may be the user's data.
		for _, key := range []string{skill.RowText, skill.RowLinks, skill.PageTitle, "url", "status"} {
			keys[key] = true
		}
	}
	for _, name := range sharing.MarkupNames(o) {
		keys[name] = true
	}
	// A table's headers may be people's names, so only data counts.
	if o.As != skill.AsData {
		return keys
	}
	rows, having := map[string]int{}, map[string]int{}
	for _, c := range t {
		answer, _ := c.Doc.Outcome(o, c.Example.Lookup()) // An answer that cannot be read has no keys.
		extract.Walk(answer.Value, "", func(pointer string, _ any) {
			if having[pointer]++; strings.HasSuffix(pointer, "/*") {
				rows[pointer]++
			}
		})
	}
	for pointer, count := range having {
		row, key := pointer[:max(0, strings.LastIndex(pointer, "/"))], decode.LastKey(pointer)
		keys[key] = keys[key] || rows[row] > 1 && count == rows[row]
	}
	return keys
}

// recordedSecrets returns the sign-in's values that the vault needs and the user would not think to save. A known
// password is the user's to save. Where the roles are a guess, the values may be nothing that the user ever saw.
func recordedSecrets(t decode.Series, s *skill.Skill) (secrets []skill.RecordedSecret) {
	l := t[0].Example.Login
	if l == nil {
		return nil
	}
	for _, c := range l.Credentials {
		isLogin := c.Name == "username" || c.Name == "password"
		isSent := slices.ContainsFunc(s.SignIn, func(step skill.Step) bool { return slices.Contains(step.Uses(template.Vault), c.Name) })
		if isSent && (!isLogin || !l.HasPasswordField) {
			secrets = append(secrets, skill.RecordedSecret{Origin: c.Call.Origin, Name: c.Name, Value: c.Value})
		}
	}
	return secrets
}
