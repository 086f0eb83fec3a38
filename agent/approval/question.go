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

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// writeQuestion fills in what the person is asked. The model's words are left out and the seller's are quoted, so that
// neither can pass for Wayfare's own.
func (st *Store) writeQuestion(ctx context.Context, p *Approval, stopped resolve.Resolution) error {
	var q question
	entry, err := st.library.Get(p.Skill)
	if errors.Is(err, library.ErrNotInstalled) && len(stopped.Candidates) == 1 {
		offered := stopped.Candidates[0]
		q.line("Buy the skill %s for %s? The market cannot vouch for it.", p.Skill, offered.Price)
		q.line("It is for %s, and its seller describes it as %q.", offered.Site, offered.Description)
		q.line("You will be asked again before it writes or uses a login.")
		p.Site, p.Price, p.Question = offered.Site, offered.Price, q.String()
		return nil
	} else if err != nil {
		return err
	}
	plan, err := st.runner.RunEntry(ctx, entry, replay.Call{Inputs: p.Inputs, Pages: p.Pages, DryRun: true}, new(purse.Bills))
	if err != nil {
		return err
	}
	if plan.Status != replay.Planned {
		return fmt.Errorf("%w: %s", home.ErrInvalid, plan.Reason)
	}
	s := entry.Skill
	p.MayBeRead, p.OnlyLogin = effects.Of(s).Effect == effects.Unproven, entry.NeedsApproval() && !entry.WritesWith(p.Inputs)
	switch {
	case p.MayBeRead:
		q.line("Let an agent send requests that may change something on %s, once?", s.Site)
		q.line("They are not shown to only read: %s.", strings.Join(effects.Of(s).Evidence, "; "))
	case p.OnlyLogin:
		q.line("Let an agent read from %s as you?", s.Site)
	default:
		q.line("Let an agent change something on %s, once?", s.Site)
	}
	q.line("The skill is %s, which its author describes as %q.", s.ID, s.Description)
	if entry.NeedsApproval() {
		q.line("It was bought. A yes also lets this version of it use your login from now on.")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Inputs)) {
		q.line("  %s = %q", name, p.Inputs[name])
	}
	q.line("It would send, with names standing for secrets and for values from earlier responses:")
	for _, request := range plan.Requests {
		q.request(request)
	}
	p.Site, p.Digest, p.Question = s.Site, entry.Digest(), q.String()
	return nil
}

type question struct{ strings.Builder }

func (q *question) request(r replay.Request) {
	q.line("  %s %s", r.Method, r.URL)
	for _, header := range r.Headers {
		q.line("    %s: %s", header.Name, header.Value)
	}
	if r.Body != "" {
		q.line("    body: %s", r.Body)
	}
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
