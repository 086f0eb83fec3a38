package replay

import (
	"fmt"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Substitution returns the result of a read that the site answered for another value of an input than was asked for.
func Substitution(input string) Result {
	return Result{
		Status: Failed, Code: CodeNotFound, Substituted: true, Next: advice.Textf("Check the input %s.", input),
		Reason: fmt.Sprintf("the site answered for another %s than was asked for", input),
	}
}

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
		refused := Substitution(in.Name)
		f := fail(refused.Code, "%s", refused.Reason)
		f.next, x.result.Substituted = refused.Next, refused.Substituted
		if x.ShowsFailedStep {
			f.reason += fmt.Sprintf(": %q", shortened(x.mask(other), maxShownValue))
		}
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
