package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A FailedStep is the request at which a run went wrong. It holds no secret.
type FailedStep struct {
	// Step is its place, such as "2 of 3" or "sign-in 1 of 2".
	Step string `json:"step"`
	// Request is the method and the address. Values are those of its query and body, without the site's own tokens.
	Request string       `json:"request"`
	Values  []skill.Pair `json:"values,omitempty"`
	// SiteSays is the site's own message, and so is not to be trusted.
	SiteSays string `json:"site_says,omitempty"`
}

// An attempt is the latest step that a run sent.
type attempt struct {
	step preparedStep
	// answer is nil if none came. previous is the answer to the step before.
	answer, previous *extract.Doc
	// notice is what the answer says of an input for which it gave a substitute.
	notice string
}

const (
	maxShownValues = 20
	// These count characters.
	maxShownValue, maxShownWords = 200, 400
)

// showFailedStep adds the latest step to a result that went wrong, and lets the site's words speak in its reason.
func showFailedStep(x *run) {
	r, latest := &x.result, x.latest
	if latest.step.Method == "" || r.Status == InputRequired || r.Status == Cancelled {
		return
	}
	masker, show := maskerWithUsername(x), showing{x}
	step := latest.step.Step
	failed := &FailedStep{Step: latest.step.place, Request: masker.Text(step.Method + " " + show.address(step))}
	values := slices.DeleteFunc(show.values(withItems(x, step)), func(v Value) bool {
		return v.Source == FromSite || v.Source == FromSkill && v.Text == ""
	})
	slices.SortStableFunc(values, func(a, b Value) int { return int(a.Source - b.Source) })
	for _, v := range values[:min(len(values), maxShownValues)] {
		failed.Values = append(failed.Values, skill.Pair{Name: masker.Text(v.Name), Value: shortened(masker.Text(v.Text), maxShownValue)})
	}
	r.FailedStep = failed
	// A login page that a step ran into says nothing about that step.
	if latest.answer == nil || r.Code == CodeChallenge || r.Code == CodeLoginRequired && !latest.step.opens {
		return
	}
	// The words are masked before they are cut, since half a secret would not be recognised.
	says := masker.Text(cmp.Or(latest.notice, extract.Complaint(latest.answer, latest.previous)))
	if latest.step.opens {
		says = withoutTokens(says)
	}
	failed.SiteSays = shortened(says, maxShownWords)
	if failed.SiteSays == "" {
		return
	}
	// A write's page that is unlike the recorded ones, and marks an error, is a refusal and no change of the site.
	if x.stepWrote && extract.ShowsError(latest.answer) && (r.Code == CodeChanged || r.Code == CodeRejected) {
		r.Code, r.Reason = CodeRejected, "the site did not accept "+failed.Request
		r.Next = advice.Plain("Correct the inputs. Look on the site before calling again, since the write was sent.")
	}
	if strings.HasPrefix(r.Next.String(), checkOrLearn) && givesReason(latest.answer, failed.SiteSays) {
		r.Next = withSessionAdvice(x, advice.Plain("The site gave its reason: change the inputs to suit it."), r.Code)
	}
	r.Reason = fmt.Sprintf("%s; it says %q", r.Reason, failed.SiteSays)
}

// givesReason tells words about the request from those that a server has for any address that it lacks.
func givesReason(answer *extract.Doc, says string) bool {
	mayBeGone := slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone}, answer.Status)
	isStatusOnly := words.Holds(fmt.Sprint("error ", answer.Status, " ", http.StatusText(answer.Status)), says)
	return !isStatusOnly && (!mayBeGone || answer.Format() == skill.JSON)
}

// maskerWithUsername also hides the name that a refused sign-in may repeat.
func maskerWithUsername(x *run) *mask.Masker {
	step := x.latest.step
	secrets := step.Uses(template.Vault)
	sendsName := slices.Contains(secrets, "username") || slices.Contains(secrets, "basic")
	if x.Credentials == nil || !sendsName && (!step.opens || len(secrets) == 0) {
		return x.masker()
	}
	username, _, _ := x.Credentials.Secret(step.Origin, "username")
	return mask.Join(x.masker(), mask.New(username))
}

// withoutTokens is for the words of a sign-in that went wrong. They may hold a token that the run has not come to know.
func withoutTokens(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if sensitive.HoldsToken(word) || cookies.LooksRandom(word) {
			words[i] = mask.TypedMark
		}
	}
	return strings.Join(words, " ")
}

func shortened(text string, characters int) string {
	if cut := fmt.Sprintf("%.*s", characters, text); len(cut) < len(text) {
		return strings.TrimSpace(cut) + "…"
	}
	return text
}
