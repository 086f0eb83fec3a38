package sharing

import (
	"cmp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// StandsForPrivate describes each input that WithoutPrivate adds.
const StandsForPrivate = "The skill was taught with a value of your own here, which goes to no other site. " +
	"Give this site's. If the value is the same for everybody, keep it when you export the skill."

// StandsForUnsettled describes each input that WithoutUnsettled adds.
const StandsForUnsettled = "The skill was taught with a value here that may be the user's own. Give this site's. " +
	"One that is not private goes along if the user names the site on the command line, or saves a login for it."

// WithoutPrivate returns a learned skill in which a required input stands for each Private or contested value that its
// requests send, except those for which mayStay is true. It is for the teacher's own run on another installation. Unlike
// a Shape, it keeps the other unsettled values, which are mostly the product's own words. It also returns the values that
// it has taken out.
func WithoutPrivate(s *skill.Skill, mayStay func(value string) bool) (_ *skill.Skill, private []string, _ error) {
	return without(s, StandsForPrivate, func(v Value) bool {
		return (v.Standing == skill.Private || v.IsContested()) && !mayStay(v.Value)
	})
}

// WithoutUnsettled is WithoutPrivate for an installation that the teacher has not chosen. It takes out every value that
// is not known to be the same for everybody. The names of a result's fields are never sent, so they stay.
func WithoutUnsettled(s *skill.Skill) (_ *skill.Skill, withheld []string, _ error) {
	return without(s, StandsForUnsettled, func(v Value) bool { return v.Standing != skill.Shareable && v.Place != skill.InField })
}

func without(s *skill.Skill, description string, isWithheld func(Value) bool) (_ *skill.Skill, private []string, _ error) {
	var staying []skill.Assessment
	for _, v := range Values(s) {
		if v.Repeats == "" && isWithheld(v) {
			private = append(private, v.Value)
		} else {
			staying = append(staying, skill.Assessment{Constant: v.Constant, Standing: skill.Shareable})
		}
	}
	if len(private) == 0 {
		return s, nil, nil
	}
	c, lifted := classify(Assessed(s, staying...)), s.Clone()
	c.withoutDefaults(s, lifted)
	c.liftIntoInputs(lifted)
	for i := len(s.Inputs); i < len(lifted.Inputs); i++ {
		lifted.Inputs[i].Description = description
	}
	if lacks := c.withheldNamesSent(lifted); len(lacks) > 0 {
		return nil, nil, &IncompleteError{Labels: lacks}
	}
	lifted.Local = s.Local
	return lifted, private, lifted.Validate()
}

// withheldNamesSent labels the withheld names of headers and XML elements. A selector is never sent, so it may hold any.
func (c classification) withheldNamesSent(s *skill.Skill) (labels []string) {
	note := func(name string) string {
		if label, withheld := c.withheld[skill.Constant{Place: skill.InFixed, Value: name}]; withheld {
			source, _ := c.repeatedIn(name)
			labels = append(labels, cmp.Or(source.Label, label))
		}
		return name
	}
	for _, step := range s.Requests() {
		for _, header := range step.Headers {
			note(header.Name)
		}
		if step.Body != nil && step.Body.Kind == skill.XML {
			replaceLastGroup(xmlName(), step.Body.Text, note)
		}
	}
	return words.SortedSet(labels)
}
