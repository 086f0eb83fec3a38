package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

const maxOptions = 50

// lookup returns the values that step may use. Secrets are those of its own origin.
func (x *run) lookup(step skill.Step) extract.Lookup {
	return lookupItem(func(ref template.Ref) (string, error) {
		switch ref.Scope {
		case template.Input:
			return x.uploads.value(x.skill, ref, x.call.Inputs[ref.Name]), nil
		case template.Bind:
			return x.boundValue(step, ref.Name)
		case template.Cookie:
			return x.cookie(step, ref.Name)
		case template.Vault:
			return x.secret(step.Origin, ref.Name)
		default:
			key := ref.Scope + "." + ref.Name
			if _, made := x.generated[key]; !made {
				x.generated[key] = template.Generate(ref, time.Now())
			}
			return x.generated[key], nil
		}
	})
}

// withoutUnset leaves out the query parameters that are only an optional input with no value.
func (x *run) withoutUnset(step skill.Step) skill.Step {
	for _, in := range x.skill.Inputs {
		if !in.Required && x.call.Inputs[in.Name] == "" && len(step.Query) > 0 {
			unset := template.Ref{Scope: template.Input, Name: in.Name}.String()
			step.Query = slices.DeleteFunc(slices.Clone(step.Query), func(p skill.Pair) bool { return p.Value == unset })
		}
	}
	return step
}

// boundValue returns a binding's value, if the step's origin may have it. A skill that signs in may pass a value
// to another origin only within its own site. If the value was obtained with a secret, or from another site that
// the skill signs in to, the user must also have saved a secret for the step's origin.
func (x *run) boundValue(step skill.Step, name string) (string, error) {
	source := x.sources[name]
	if !x.needsLogin || source.origin == step.Origin {
		return x.bound[name], nil
	}
	site, _ := skill.SiteOf(step.Origin)
	losesEncryption := strings.HasPrefix(source.origin, "https:") && !strings.HasPrefix(step.Origin, "https:")
	if site != x.skill.Site || losesEncryption {
		return "", fail(CodeInvalidSkill,
			"a signed-in skill cannot send %s to %s, which is another site or unencrypted", name, step.Origin)
	}
	from, _ := skill.SiteOf(source.origin)
	if (source.secret || from != site && x.signsInAt(from)) && !x.trusts(step.Origin) {
		f := fail(CodeLoginRequired, "%s came from %s, and the vault has nothing for %s", name, source.origin, step.Origin)
		f.next = advice.Textf("If that origin may have it, save the login there too. %s", x.howToSave(step.Origin, "password"))
		return "", f
	}
	return x.bound[name], nil
}

func (x *run) signsInAt(site string) bool {
	return slices.ContainsFunc(x.skill.Requests(), func(step skill.Step) bool {
		at, _ := skill.SiteOf(step.Origin)
		return at == site && len(step.Uses(template.Vault)) > 0
	})
}

func (x *run) cookie(step skill.Step, name string) (string, error) {
	u, err := cookieAddress(step)
	if err != nil {
		return "", fail(CodeInvalidSkill, "%v", err)
	}
	held := x.session.cookies(u)
	for _, cookie := range held {
		if cookie.Name == name {
			return cookies.Plain(cookie), nil
		}
	}
	for _, cookie := range held {
		if value, ok := cookies.Members(cookie)[name]; ok {
			return value, nil
		}
	}
	return "", fail(CodeChanged, "%s did not set the cookie %s", step.Origin, name)
}

// bind takes the one value that a binding finds. Among several, only the caller may choose.
func (x *run) bind(ctx context.Context, doc *extract.Doc, prepared preparedStep, binding skill.Binding) (string, error) {
	step := prepared.Step
	if err := checkSelectorCost(ctx, doc, binding.From); err != nil {
		return "", err
	}
	if x.sources[binding.Name].list != "" {
		return pickEach(x, doc, step, binding)
	}
	found, err := doc.Values(binding.From, x.lookup(step))
	if err != nil {
		return "", err
	}
	if len(found) > 1 && !binding.Each {
		found = inChosenRow(x, doc, step, binding, found)
	}
	chosen, hasChosen := x.call.Inputs[binding.Name]
	switch {
	case binding.Each:
		return listOf(found), nil
	case len(found) == 0 && binding.From.Rows != "":
		return "", diagnoseAnswer(x, doc, fail(CodeNoMatch, "%s has no row that gives %s for these inputs", label(step), binding.Name))
	case len(found) == 0:
		return "", diagnose(doc, fmt.Errorf("%s no longer gives %s", label(step), binding.Name))
	case hasChosen && slices.ContainsFunc(found, func(f extract.Found) bool { return f.Value == chosen }):
		return chosen, nil
	case !hasChosen && len(found) == 1:
		return found[0].Value, nil
	case !x.sources[binding.Name].choosable:
		// The values may be tokens, which must not be shown to the caller as options.
		return "", fail(CodeChanged, "%s does not give one value for %s", label(step), binding.Name)
	}
	f := fail(CodeChoiceRequired, "%d rows fit the inputs", len(found))
	if hasChosen {
		f.reason = fmt.Sprintf("the chosen %s is not among the site's rows for these inputs", binding.Name)
	}
	delete(x.given, binding.Name)
	f.choice = &Choice{Name: binding.Name}
	found = found[:min(len(found), maxOptions)]
	for _, option := range found {
		hideLinkTokens(x, []byte(option.Value+" "+option.Row.Text()))
	}
	masker := x.masker()
	for _, option := range found {
		shown := option.Row
		if where := binding.From.Where; len(where) > 0 {
			shown = option.Row.Find(where[0].Path)[0]
		}
		text := fmt.Sprintf("%.120s", masker.Text(words.Squeeze(shown.Text())))
		f.choice.Options = append(f.choice.Options, Option{Value: masker.Text(option.Value), Label: text})
	}
	return "", f
}

// inChosenRow keeps the value of the row that the caller chose for another binding, as when a record's id was chosen
// and its version is wanted too. Asking again could mix the values of two rows.
func inChosenRow(x *run, doc *extract.Doc, step skill.Step, binding skill.Binding, found []extract.Found) []extract.Found {
	from := binding.From
	for _, other := range step.Bind {
		chosen, hasChosen := x.call.Inputs[other.Name]
		hasSameRows := from.Rows != "" && other.From.In == from.In && other.From.Rows == from.Rows && slices.Equal(other.From.Where, from.Where)
		if other.Name == binding.Name || !hasChosen || !hasSameRows {
			continue
		}
		if beside, err := extract.ValuesBeside(doc, from, other.From, chosen, x.lookup(step)); err == nil && len(beside) > 0 {
			return beside
		}
	}
	return found
}

// label names a step with {name} in place of each value, so that no message holds one.
func label(step skill.Step) string {
	return step.Method + " " + step.Origin + template.Rewrite(step.Path, func(ref template.Ref) string { return "{" + ref.Name + "}" })
}
