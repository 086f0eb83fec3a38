package approval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// writeQuestion fills in what the person is asked. The model's words are left out and the seller's are quoted, so that
// neither can pass for Wayfare's own.
func (st *Store) writeQuestion(ctx context.Context, p *Approval, stopped resolve.Resolution) error {
	var q question
	entry, err := st.library.GetAt(p.Skill, p.Call().Site)
	if errors.Is(err, library.ErrNotInstalled) && len(stopped.Candidates) == 1 {
		offered := stopped.Candidates[0]
		q.line("Buy the skill %s for %s? The market cannot vouch for it.", p.Skill, offered.Price)
		q.line("It is for %s, and its seller describes it as %q.", offered.Site, offered.Description)
		if p.At != "" {
			q.line("It is to run on %s.", p.At)
		}
		q.line("You will be asked again before it writes or uses a login.")
		p.Site, p.Price, p.Question = offered.Site, offered.Price, q.String()
		return nil
	} else if err != nil {
		return err
	}
	preview, err := st.runner.Preview(ctx, entry, p.Inputs, true)
	if err != nil {
		return err
	}
	s := entry.Skill
	p.MayBeRead, p.OnlyLogin = effects.Of(s).Effect == effects.Unproven, entry.NeedsApproval() && !entry.WritesWith(p.Inputs)
	switch {
	case p.MayBeRead:
		q.line("Let an agent send requests that may change something on %s, once?", entry.Where())
		q.line("They are not shown to only read: %s.", strings.Join(effects.Of(s).Evidence, "; "))
	case p.OnlyLogin:
		q.line("Let an agent read from %s as you?", entry.Where())
	default:
		q.line("Let an agent change something on %s, once?", entry.Where())
	}
	q.skill(entry, st.runner.Username(entry))
	q.call(entry, p.Inputs, preview)
	q.loginUse(entry, preview)
	p.Site, p.Digest, p.Question = entry.Where(), entry.Digest(), q.String()
	return nil
}

type question struct{ strings.Builder }

// skill says who would act, and by what.
func (q *question) skill(entry library.Entry, username string) {
	s := entry.Skill
	switch {
	case username != "":
		q.line("Account: %s", username)
	case s.NeedsLogin():
		q.line("Account: the one that your saved login or session belongs to")
	default:
		q.line("Account: none, it acts as a guest")
	}
	q.line("Task, in its author's words: %q", s.Description)
	// An agent can make such an edit, and the value may choose the record in a request that is not shown.
	for _, c := range s.Local.Corrections.Made {
		switch c.Kind {
		case skill.MakeConstant:
			q.line("An edit fixed %s = %q.", c.Name, c.Value)
		case skill.MakeInput:
			q.line("An edit made a fixed value the input %s.", c.Name)
		}
	}
	if origins := s.Origins(); len(origins) > 1 {
		q.line("It calls %s.", strings.Join(origins, ", "))
	}
	if entry.NeedsApproval() {
		q.line("The skill was bought. A yes also lets this version of it use your login%s from now on.", only(entry))
	}
}

func only(entry library.Entry) string {
	if !entry.IsElsewhere() {
		return ""
	}
	return " for " + entry.Where()
}

// call shows all that one call sends of its own, in full: a part that was left out could hide something.
func (q *question) call(entry library.Entry, inputs map[string]string, preview replay.Preview) {
	unshown := maps.Clone(inputs)
	for _, change := range preview.Changes {
		q.change(change, unshown, entry.NeedsApproval())
	}
	for _, name := range slices.Sorted(maps.Keys(unshown)) {
		if template.IsList(unshown[name]) {
			q.line("  for %s = %q", name, template.Items(unshown[name]))
		} else {
			q.line("  for %s = %q", name, unshown[name])
		}
	}
	if preview.Unread != "" {
		q.line("What the site has now could not be read: %s.", preview.Unread)
	}
}

// loginUse shows the other requests of a skill that asks for the login. A seller could make a sign-in change something,
// or have a read fetch what a write then gives away.
func (q *question) loginUse(entry library.Entry, preview replay.Preview) {
	if !entry.NeedsApproval() || len(preview.Others) == 0 {
		return
	}
	q.line("To sign in and to read, it also sends:")
	for _, request := range preview.Others {
		q.change(request, nil, true)
	}
}

// change takes out of unshown the inputs that it shows. With sources, it says where each of the site's values is from.
func (q *question) change(change replay.Change, unshown map[string]string, sources bool) {
	q.line("%s %s", change.Method, change.Address)
	for _, name := range change.Spelled {
		delete(unshown, name)
	}
	var fixed, fromSite []string
	for _, v := range change.Values {
		if v.Source == replay.FromCaller {
			// An input that picks the record is named as such, even if a field has the same text.
			maps.DeleteFunc(unshown, func(name, input string) bool { return input == v.Text && !slices.Contains(change.PickedBy, name) })
		}
		switch {
		case v.Before != nil:
			q.line("  %s: %q becomes %q", nameOf(v), *v.Before, v.Text)
		case v.Source == replay.FromCaller, v.Source == replay.FromSite && sources:
			q.line("  %s = %q", nameOf(v), v.Text)
		case v.Source == replay.FromSite && sensitive.HasForgeryWord(v.Name):
			// The page's own token against forgery changes nothing.
		case v.Source == replay.FromSite:
			fromSite = append(fromSite, nameOf(v))
		default:
			fixed = append(fixed, fmt.Sprintf("%s=%q", nameOf(v), v.Text))
		}
	}
	if len(fixed) > 0 {
		q.line("  as in every call: %s", strings.Join(fixed, " "))
	}
	if len(fromSite) > 0 {
		q.line("  filled in for you: %s", strings.Join(slices.Compact(fromSite), ", "))
	}
	switch {
	case change.IsNew:
		q.line("  Nothing is at that address now.")
	case change.Present != "":
		q.line("  That address now holds %q.", change.Present)
	}
}

// nameOf quotes a name that could pass for a name and a value.
func nameOf(v replay.Value) string {
	if strings.ContainsAny(v.Name, `"=:,`) {
		return strconv.Quote(v.Name)
	}
	return v.Name
}

// line adds a line, with unprintable characters escaped, so that no value can hide text or start a line of its own.
func (q *question) line(format string, args ...any) {
	for _, r := range fmt.Sprintf(format, args...) {
		if unicode.IsPrint(r) {
			q.WriteRune(r)
		} else {
			q.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	q.WriteByte('\n')
}
