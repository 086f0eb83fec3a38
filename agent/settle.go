package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/learn/provenance/look"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// lookTimeout bounds the look at a site. What it has not settled by then is asked.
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

// DecideValues records the person's decisions about which of a skill's values may leave.
func (a *Agent) DecideValues(id string, answers sharing.Answers) (*skill.Skill, error) {
	entry, err := a.installed(id)
	if err != nil {
		return nil, a.withNearIDs(id, err)
	}
	answered, err := sharing.Answered(entry.Skill, answers)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return answered, a.keepProvenance(entry, answered)
}

// Settle looks for a skill's unsettled values in what its site gives a guest, and remembers what it finds.
// The probe, if any, is public inputs with which a guest can run the skill.
func (a *Agent) Settle(ctx context.Context, id string, probe map[string]string) (*skill.Skill, error) {
	entry, err := a.installed(id)
	if err != nil {
		return nil, a.withNearIDs(id, err)
	}
	s := entry.Skill
	if s.Rendered || len(sharing.Unsettled(s)) == 0 {
		return s, nil
	}
	limited, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	// What an intranet shows its guests is not public.
	public := guarded{loopback: netguard.IsLoopbackURL(a.market)}
	s = settleFields(limited, replay.Runner{Transport: public}, look.AsGuest(limited, public, s), probe)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, a.keepProvenance(entry, s)
}

// settleFields runs the shape as a guest, as the market would, to see which fields anybody is answered with.
func settleFields(ctx context.Context, runner replay.Runner, s *skill.Skill, probe map[string]string) *skill.Skill {
	shape := sharing.ShapeOf(s)
	public := shape.Skill()
	hasFields := slices.ContainsFunc(sharing.Unsettled(s), func(v sharing.Value) bool { return v.Place == skill.InField })
	if !hasFields || shape.Complete() != nil || effects.MayWrite(public) || public.NeedsLogin() {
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

// keepProvenance does nothing if another version has been installed meanwhile.
func (a *Agent) keepProvenance(entry installed, settled *skill.Skill) error {
	if settled == entry.Skill {
		return nil
	}
	return a.locked("skills", func() error {
		current, err := a.installed(entry.Skill.ID)
		if err != nil || current.digest() != entry.digest() {
			return err
		}
		changed := *current.Skill
		changed.Local.Provenance, current.Skill = settled.Local.Provenance, &changed
		return a.save(current)
	})
}
