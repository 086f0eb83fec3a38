package learn

import (
	"slices"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

// SignInOf returns the requests that led up to a sign-in and made it, for a later recording's EarlierSignIn. It
// returns none unless isSaved accepts the password, and that password was enough.
func SignInOf(exchanges []trace.Exchange, isSaved func(origin, password string) bool) []trace.Exchange {
	recording := trace.Recording{Exchanges: exchanges}
	t := decode.NewExample(recording)
	classify.Calls([]*decode.Example{t}, []trace.Recording{recording}, "")
	if t.Login == nil || !slices.ContainsFunc(t.Login.Credentials, func(c decode.Credential) bool {
		return c.Name == "password" && isSaved(c.Call.Origin, c.Value)
	}) {
		return nil
	}
	end := t.Login.Call.Index + 1
	if slices.ContainsFunc(t.Calls[end:min(len(t.Calls), end+secondFactorWithin)], asksSecondFactor) {
		return nil
	}
	for end < len(t.Calls) && t.Calls[end].Doc == t.Login.Call.Doc {
		end++
	}
	return slices.DeleteFunc(slices.Clone(exchanges), func(e trace.Exchange) bool {
		return !slices.ContainsFunc(t.Calls[:end], func(c *decode.Call) bool { return c.Started.Equal(e.Started) && c.Kind == e.Kind })
	})
}

// secondFactorWithin is how many requests after the password a site asks for a code, if it does.
const secondFactorWithin = 6

var (
	secondFactor = lazyregexp.New(`(?i)(^|[^a-z])(2fa|mfa|t?otp|two.?(factor|step)|second.?factor|webauthn|verif(y|ication)|challenge)($|[^a-z])`)
	oneTimeCode  = lazyregexp.New(`^\d{3} ?\d{3,5}$`)
)

func asksSecondFactor(c *decode.Call) bool {
	return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
		if s.Place == decode.InPath {
			return secondFactor().MatchString(s.Value)
		}
		isSubmitted := s.Place == decode.InField || s.Place == decode.InJSON
		return isSubmitted && (secondFactor().MatchString(s.Name) || oneTimeCode().MatchString(s.Value) && !decode.IDNames.In(s.Name))
	})
}

// withEarlierSignIn learns a task again as if it had begun with the sign-in that an earlier page made, so that its
// skill outlives that session. The skill stays as it is if that sign-in would leave anything more to its caller.
func withEarlierSignIn(s *skill.Skill, recordings []trace.Recording, intent string) *skill.Skill {
	signIn := recordings[len(recordings)-1].EarlierSignIn
	if len(signIn) == 0 || len(s.SignIn) > 0 || !s.NeedsLogin() {
		return s
	}
	whole := slices.Clone(recordings)
	for i, r := range whole {
		whole[i].Exchanges, whole[i].BeganSignedIn = slices.Concat(signIn, r.Exchanges), false
	}
	signsIn, err := learnWithUploads(whole, intent)
	if err != nil || len(signsIn.SignIn) == 0 || signsIn.UsesSavedCookies() {
		return s
	}
	isNew := func(name string) bool { return !slices.Contains(s.Unexplained, name) }
	if len(signsIn.Inputs) > len(s.Inputs) || slices.ContainsFunc(signsIn.Unexplained, isNew) {
		return s
	}
	return signsIn
}
