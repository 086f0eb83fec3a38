package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/learn/provenance/crawl"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// lookTimeout bounds the look at a site. The person is asked about any value that is still unsettled by then.
const lookTimeout = 15 * time.Second

// An UnsettledError means that nothing was sent, because only the person can say whether some values may leave.
type UnsettledError struct{ Values []sharing.Value }

func (e *UnsettledError) Error() string {
	var labels []string
	for _, v := range e.Values {
		if !slices.Contains(labels, v.Label) {
			labels = append(labels, v.Label)
		}
	}
	return "nothing shows that these values are the same for every user: " + strings.Join(labels, ", ")
}

// ExploredProbe returns the probe that exploring found for a skill, if any. That is data of the installation that was
// explored, so a skill that is offered for another has none.
func (p *Publisher) ExploredProbe(id string) map[string]string {
	probe := map[string]string{}
	if p.site.Address == "" {
		maps.Copy(probe, p.library.Task(id).Probe)
	}
	return probe
}

// Settle looks for a skill's unsettled values in what its site gives a guest, and remembers what it finds.
// The probe, if any, is public inputs with which a guest can run the skill.
func (p *Publisher) Settle(ctx context.Context, id string, probe map[string]string) (*skill.Skill, error) {
	entry, err := p.Entry(id)
	if err != nil {
		return nil, err
	}
	s := entry.Skill
	if s.Rendered || len(sharing.Unsettled(s)) == 0 {
		return s, nil
	}
	limited, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	// The look reaches only public addresses, since what an intranet shows its guests is still private.
	public := guard.For(p.markets.URL)
	s = settleFields(limited, replay.Runner{Transport: public}, crawl.AsGuest(limited, public, s), probe)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, p.library.SaveProvenance(entry, s)
}

// settleFields runs the shape as a guest, as the market would. A field name that is in a guest's answer is public.
func settleFields(ctx context.Context, runner replay.Runner, s *skill.Skill, probe map[string]string) *skill.Skill {
	shape := sharing.ShapeOf(s)
	public := shape.Skill()
	hasFields := slices.ContainsFunc(sharing.Unsettled(s), func(v sharing.Value) bool { return v.Place == skill.InField })
	if !hasFields || shape.Complete() != nil {
		return s
	}
	if guestCanRead := !effects.MayWrite(public) && !public.NeedsLogin(); !guestCanRead {
		return s
	}
	var answer any
	if json.Unmarshal(runner.Run(ctx, public, replay.Call{Inputs: probe}).Result, &answer) != nil {
		return s
	}
	var guest provenance.Guest
	guest.AddAnswer(answer)
	return guest.SettleAll(s)
}

// Prepare settles what it can before the person is asked. It applies the answers that name values, looks at
// the site, and only then applies "all", so that "all" covers just what the look has left unsettled.
func (p *Publisher) Prepare(
	ctx context.Context, id string, answers sharing.Answers, probe map[string]string,
) (*skill.Skill, error) {
	named := func(labels []string) []string {
		return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == sharing.AllUnsettled })
	}
	s, err := p.Decide(id, sharing.Answers{Keep: named(answers.Keep), Withhold: named(answers.Withhold)})
	if err != nil {
		return nil, err
	}
	if s.Rendered {
		return nil, fmt.Errorf("publish %s: %w", id, skill.ErrRendered)
	}
	if _, err := p.Settle(ctx, id, probe); err != nil {
		return nil, err
	}
	return p.Decide(id, answers)
}
