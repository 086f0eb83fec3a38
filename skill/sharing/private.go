package sharing

import (
	"cmp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// StandsForPrivate describes each input that WithoutPrivate adds.
const StandsForPrivate = "The skill was taught with a value of your own here, which goes to no other site. " +
	"Give this site's. If the value is the same for everybody, keep it when you export the skill."

// WithoutPrivate returns a learned skill in which a required input stands for each Private value that its requests send,
// except those for which mayStay is true. It is for the teacher's own run on another installation. Unlike a Shape, it keeps
// the unsettled values, which are mostly the product's own words. It also returns the values that it has taken out.
func WithoutPrivate(s *skill.Skill, mayStay func(value string) bool) (_ *skill.Skill, private []string, _ error) {
	var staying []skill.Assessment
	for _, v := range Values(s) {
		if v.Standing == skill.Private && v.Repeats == "" && !mayStay(v.Value) {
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
		lifted.Inputs[i].Description = StandsForPrivate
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
