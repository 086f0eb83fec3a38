package explore

import (
	"context"
	"maps"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// learn takes a lesson to an installed skill, or reports why not. prepare gives it its examples and their answers.
// The only errors are those of this machine, such as a full disk.
func (x *expedition) learn(ctx context.Context, l *lesson, prepare func(context.Context, *lesson) error) error {
	earlier, isKnown := x.installedFor(l)
	isBroken := isKnown && (x.library.Usages().Of(earlier).Broken != "" || earlier.Skill.Local.Proof.Verdict == skill.Refuted)
	err := prepare(ctx, l)
	if err == nil {
		err = l.checkExamples()
	}
	if isKnown && !isBroken && l.kind != "" {
		x.note(l, earlier.Skill, x.library.Task(earlier.Skill.ID).Probe, false)
		return nil
	}
	if err == nil {
		err = x.checkIsNew(l)
	}
	var s *skill.Skill
	var probe map[string]string
	if err == nil {
		s, probe, err = x.skillOf(ctx, l)
		if x.gate.stoppedBy(ctx) != "" {
			err = errStopped
		}
	}
	if err != nil {
		x.passOver(l.route.String(), err)
		return nil
	}
	if err := x.library.AssignIDs(s); err != nil {
		return err
	}
	if isKnown {
		s.ID = earlier.Skill.ID
	} else if _, absent := x.library.Get(s.ID); absent == nil {
		x.passOver(l.route.String(), skip(CodeDuplicate, "%s does the same", s.ID))
		return nil
	}
	return x.install(l, s, probe)
}

// subject names what a lesson is for, in the same way on every run.
func (x *expedition) subject(l *lesson) string {
	if l.field != nil {
		return x.gate.origin + l.route.String() + " " + l.field.label
	}
	return x.gate.origin + l.route.String()
}

func (x *expedition) installedFor(l *lesson) (library.Entry, bool) {
	ids, _ := x.library.IDs() // If they cannot be listed, installing fails and says why.
	for _, id := range ids {
		if x.library.Task(id).Explored == x.subject(l) {
			entry, err := x.library.Get(id)
			return entry, err == nil
		}
	}
	return library.Entry{}, false
}

func (x *expedition) install(l *lesson, s *skill.Skill, probe map[string]string) error {
	if x.isPublic {
		// Nothing of the user's took part, so each value is one that the site gives to anybody.
		var settled []skill.Assessment
		for _, v := range sharing.Unsettled(s) {
			settled = append(settled, skill.Assessment{Constant: v.Constant, Standing: skill.Shareable, Evidence: "exploring found it as a guest"})
		}
		s = sharing.Assessed(s, settled...)
	}
	task := library.Task{Start: x.report.URL, Explored: x.subject(l), Probe: probe}
	if err := x.library.SaveTask(s.ID, task); err != nil {
		return err
	}
	if err := x.library.Install(s, library.Source{}); err != nil {
		return err
	}
	x.library.Usages().Change(library.NewEntry(s, library.Source{}), func(u *library.Usage) { u.Inputs, u.Broken = probe, "" })
	x.note(l, s, probe, true)
	x.progress("proved %s: %s", s.ID, s.Description)
	return nil
}

// note puts an installed skill in the report.
func (x *expedition) note(l *lesson, s *skill.Skill, probe map[string]string, isNew bool) {
	names := l.inputNames()
	found := Found{
		ID: s.ID, Kind: l.kind, Description: s.Description, Proof: s.Local.Proof.Verdict, New: isNew,
		Route: l.route.spell(func(at int) string { return "{" + names[at] + "}" }), Probe: map[string]string{},
	}
	maps.Copy(found.Probe, probe)
	found.Published = !isNew && x.library.Usages().Latest(s.ID).ListedAs != ""
	for _, v := range sharing.Unsettled(s) {
		found.Unsettled = words.SortedSet(append(found.Unsettled, v.Label))
	}
	x.answered[s.ID] = l.answersByInputs()
	x.report.Skills, x.taken[signatureOf(s)] = append(x.report.Skills, found), s.ID
}
