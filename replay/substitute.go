package replay

import (
	"fmt"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// checkKeys fails if the answer is for another value than was asked, such as the nearest one that the site has.
func checkKeys(x *run, doc *extract.Doc, answer extract.Answer) error {
	o := x.skill.Outcome
	if answer.Empty || len(o.Like.Keys) == 0 {
		return nil
	}
	for _, in := range x.skill.Inputs {
		value := x.call.Inputs[in.Name]
		other, found := extract.Substitute(doc, o, answer.Value, in.Name, value)
		if !found {
			continue
		}
		f := fail(CodeNotFound, "the site answered for another %s than was asked for", in.Name)
		if x.ShowsFailedStep {
			f.reason += fmt.Sprintf(": %q", shortened(x.mask(other), maxShownValue))
		}
		x.result.Substituted = true
		f.next = advice.Textf("Check the input %s.", in.Name)
		if said := extract.Mention(doc, value); !extract.NewAsked(value).Is(said) {
			x.latest.notice = said
		}
		return f
	}
	return nil
}

// substituteIn explains a response that failed its check as another page, if it is another record's.
func substituteIn(x *run, doc *extract.Doc) error {
	o := x.skill.Outcome
	o.Like.Headed, o.Echoes = nil, nil
	if answer, err := doc.Outcome(o, x.lookup(x.last().Step)); err == nil {
		return checkKeys(x, doc, answer)
	}
	return nil
}
