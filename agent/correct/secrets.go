package correct

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// ErrRefused means that a change might expose a secret or a private value.
var ErrRefused = errors.New("a correction cannot do that")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: it would %s. If the task has changed that much, teach it again", ErrRefused, fmt.Sprintf(format, args...))
}

// guardSecrets refuses a draft that could show a secret, or send one somewhere new. before is the earlier version
// under the draft's names. No refusal quotes a value.
func guardSecrets(earlier, before *skill.Skill, d draft) error {
	if err := cmp.Or(guardAccess(before, d), guardInputs(earlier, d), guardAnswer(before, d)); err != nil {
		return err
	}
	if d.kind == skill.ChooseAnswer {
		// Its requests are ones that the user's own browser sent, and learning has judged their values.
		return nil
	}
	return cmp.Or(guardFlows(earlier, before, d), guardConstants(earlier, d), guardSignedIn(earlier, before, d))
}

// guardAccess keeps the site, and how the skill signs in. The steps of a sign-in count as reads, so a change to one
// could also hide a write.
func guardAccess(before *skill.Skill, d draft) error {
	opening := func(s *skill.Skill) []skill.Step {
		steps := slices.Concat(s.SignIn, s.Refresh)
		for i := range steps {
			steps[i].Description = ""
		}
		return steps
	}
	sameLogin := before.Login == d.Login && before.NeedsLogin() == d.NeedsLogin() && isSame(before.Auth, d.Auth) &&
		len(before.SignIn) == len(d.SignIn) && isSame(opening(before), opening(d.Skill))
	switch {
	case before.Site != d.Site || before.Rendered != d.Rendered:
		return refuse("change the skill's site, or whether it needs a browser")
	case !sameLogin || !slices.Equal(before.Secrets(), d.Secrets()):
		return refuse("change how the skill signs in, or which secrets it uses")
	}
	return nil
}

// guardInputs keeps what an input's name and type say about it: secrets are masked by name, and files by type.
func guardInputs(earlier *skill.Skill, d draft) error {
	wereFiles := map[string]bool{}
	for _, in := range earlier.Inputs {
		name := cmp.Or(d.renamed[in.Name], in.Name)
		now, _ := d.Input(name)
		if wereFiles[name] = in.Type == skill.TypeFile; isSecretName(in.Name) && !isSecretName(now.Name) {
			return refuse("no longer treat the input %s as a secret", in.Name)
		}
	}
	for _, in := range d.Inputs {
		if isFile := in.Type == skill.TypeFile; isFile && (!wereFiles[in.Name] || in.Default != "") {
			return refuse("read a file through the input %s", in.Name)
		}
	}
	return nil
}

// guardAnswer keeps secrets out of the result.
func guardAnswer(before *skill.Skill, d draft) error {
	secretKeys := func(o skill.Outcome) (keys []string) {
		paths := []string{o.From.Rows, o.From.Path}
		for _, field := range o.Fields {
			paths = append(paths, field.Path)
		}
		return slices.DeleteFunc(skill.PointerKeys(strings.Join(paths, "/")), func(key string) bool { return !isSecretName(key) })
	}
	had := secretKeys(before.Outcome)
	if lastRoute(before) != lastRoute(d.Skill) && d.kind == skill.ChooseAnswer {
		had = nil
	}
	for _, key := range secretKeys(d.Outcome) {
		if !slices.Contains(had, key) {
			return refuse("put %.70q, which may be a secret, in the result", key)
		}
	}
	// A chain keeps a secret on its site by the field's name.
	for _, renamed := range d.Outcome.Names {
		keys := skill.PointerKeys(renamed.Path)
		if name := keys[len(keys)-1]; isSecretName(name) && !isSecretName(renamed.As) && before.Outcome.NameAt(renamed.Path) != renamed.As {
			return refuse("no longer treat the field %.70q as a secret", name)
		}
	}
	if before.NeedsLogin() && d.Outcome.As == skill.AsText && before.Outcome.As != skill.AsText {
		return refuse("give the whole text of a signed-in response")
	}
	return nil
}

// A flow is one value going to one place. The place of an ordinary value is an origin. That of a secret is one
// parameter there, since a site may show or store what it gets in another.
type flow struct{ value, place string }

func guardFlows(earlier, before *skill.Skill, d draft) error {
	for _, step := range d.Requests() {
		isKnown := func(other skill.Step) bool { return other.Origin == step.Origin && other.Hosted == step.Hosted }
		if !slices.ContainsFunc(before.Requests(), isKnown) {
			return refuse("call %.100s, which the skill does not call now", step.Origin)
		}
	}
	withheld := slices.DeleteFunc(valuesOf(earlier), func(v sharing.Value) bool {
		return v.Standing == skill.Shareable || v.Place == skill.InField
	})
	secrets := secretBindings(before)
	had := flowsOf(before, withheld, secrets)
	for _, f := range flowsOf(d.Skill, withheld, secrets) {
		name, isInput := strings.CutPrefix(f.value, template.Input+".")
		isNew := isInput && !hasInput(before, name) || strings.HasPrefix(f.value, template.Bind+".") && !slices.ContainsFunc(had,
			func(other flow) bool { return other.value == f.value })
		if !isNew && !slices.Contains(had, f) {
			return refuse("send %s to %.200s, where it does not go now", f.value, f.place)
		}
	}
	return nil
}

// secretBindings names the values that open or prove a session.
func secretBindings(s *skill.Skill) map[string]bool {
	secret := map[string]bool{}
	for i, step := range s.Requests() {
		for _, binding := range step.Bind {
			secret[binding.Name] = i < len(s.Requests())-len(s.Steps) || sensitive.IsSecretName(binding.Name)
		}
		for _, p := range step.Parameters() {
			for _, ref := range template.Refs(p.Value) {
				if ref.Scope == template.Bind && (p.Place == skill.InHeader || sensitive.IsSecretName(p.Name)) {
					secret[ref.Name] = true
				}
			}
		}
	}
	return secret
}

func flowsOf(s *skill.Skill, withheld []sharing.Value, secretBindings map[string]bool) (flows []flow) {
	for i, step := range s.Requests() {
		parameter := func(place skill.Place, name string) string {
			if place == skill.InHeader {
				return fmt.Sprintf("the header %s at %s", strings.ToLower(name), step.Origin)
			}
			return fmt.Sprintf("the %s value %s of request %d at %s", place, template.Anonymous(name), i+1, step.Origin)
		}
		noteText := func(text, place string) {
			for _, v := range withheld {
				// A short value, such as 20, is found inside others by chance.
				const minInside = 4
				holds := text == v.Value || len(v.Value) >= minInside && strings.Contains(strings.ToLower(text), strings.ToLower(v.Value))
				if holds && isHidden(v.Assessment) {
					flows = append(flows, flow{"the withheld value " + v.Label, place})
				} else if holds {
					flows = append(flows, flow{"the withheld value " + v.Label, step.Origin})
				}
			}
		}
		for _, c := range sharing.SentBy(step) {
			noteText(c.Value, parameter(c.Place, c.Name))
		}
		parameters := step.Parameters()
		if step.Body != nil {
			parameters = append(parameters, skill.Parameter{Place: skill.InBody, Value: step.Body.Amends + step.Body.At})
		}
		for _, p := range parameters {
			for _, ref := range template.Refs(p.Name + p.Value) {
				switch in, _ := s.Input(ref.Name); {
				case ref.Scope == template.Vault, ref.Scope == template.Cookie, ref.Scope == template.Bind && secretBindings[ref.Name]:
					// A filter could change a secret so that it is no longer recognised and masked.
					flows = append(flows, flow{ref.String(), parameter(p.Place, p.Name)})
				case ref.Scope == template.Input:
					noteText(in.Default, parameter(p.Place, p.Name))
					fallthrough
				case ref.Scope == template.Bind:
					flows = append(flows, flow{ref.Scope + "." + ref.Name, step.Origin})
				}
			}
		}
	}
	return flows
}

// guardConstants keeps secrets out of the skill's file, which is not encrypted.
func guardConstants(earlier *skill.Skill, d draft) error {
	had := sharing.Constants(earlier)
	for _, c := range sharing.Constants(d.Skill) {
		isNew := !slices.ContainsFunc(had, func(other skill.Constant) bool { return other.Value == c.Value })
		if isNew && isSecretName(c.Name) && !sensitive.IsFlag(c.Value) {
			return refuse("keep a value for %.70q in the skill, and a secret belongs in the vault", c.Name)
		}
	}
	return nil
}

// guardSignedIn keeps a skill with a login to the routes and values that it read before. Another route, query document
// or selector might read the account's keys, which no mask knows of.
func guardSignedIn(earlier, before *skill.Skill, d draft) error {
	if !before.NeedsLogin() {
		return nil
	}
	if !readsAlike(before.Outcome, d.Outcome) {
		return refuse("read another part of a signed-in response; choose the answer by its text")
	}
	known := valuesOf(earlier)
	for _, step := range d.Requests() {
		if !slices.ContainsFunc(before.Requests(), func(old skill.Step) bool { return isSameRead(old, step, known) }) {
			return refuse("use the login for another route or value than the skill does now")
		}
	}
	return nil
}

// isSameRead reports whether a step asks for the same kind of record as an old one, and binds nothing new.
func isSameRead(old, step skill.Step, known []sharing.Value) bool {
	sameSegment := func(was, is string) bool {
		namesRecord := func(v sharing.Value) bool {
			return v.Place == skill.InPath && isRecordSegment(v.Assessment) && slices.Contains(sharing.SentBy(skill.Step{Path: "/" + was}), v.Constant)
		}
		return was == is || template.Uses(was, template.Input) || slices.ContainsFunc(known, namesRecord)
	}
	documents := func(s skill.Step) []skill.Constant {
		return slices.DeleteFunc(sharing.SentBy(s), func(c skill.Constant) bool { return c.Place != skill.InDocument })
	}
	bindsNew := slices.ContainsFunc(step.Bind, func(b skill.Binding) bool {
		return !slices.ContainsFunc(old.Bind, func(was skill.Binding) bool {
			b.From.Where = was.From.Where
			return isSame(was, b)
		})
	})
	return old.Method == step.Method && old.Origin == step.Origin && !bindsNew && slices.Equal(documents(old), documents(step)) &&
		slices.EqualFunc(strings.Split(old.Path, "/"), strings.Split(step.Path, "/"), sameSegment)
}
