package learn

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// origins is what the recordings show of where values came from. A survey's skills all share it.
type origins struct {
	guest    provenance.Guest
	personal map[*take]*provenance.Personal
	// signedInFrom is the position of each recording's first request that may have identified its user.
	signedInFrom map[*take]int
	// scripts are the addresses of the pages' scripts, where publishing can look for more.
	scripts []string
}

const maxScripts = 20

func findOrigins(takes []*take, recordings []Recording, all accesses) {
	shared := sync.OnceValue(func() *origins {
		o := &origins{personal: map[*take]*provenance.Personal{}, signedInFrom: map[*take]int{}}
		for i, t := range takes {
			o.personal[t], o.signedInFrom[t] = provenance.NewPersonal(), t.firstSignedIn(all[t], recordings[i])
			o.addCalls(t)
			o.addBrowser(t, recordings[i])
		}
		return o
	})
	for _, t := range takes {
		all[t].origins = shared
	}
}

// firstSignedIn returns the position of the first request that is not shown to be a guest's. A guest's carries no
// credential, and no cookie that could be a session unless the site gave it for a plain look at a page.
func (t *take) firstSignedIn(a *access, r Recording) int {
	a.readPages(t)
	if a.oauth && t.login == nil || a.provider != "" || r.WithoutCookies && !a.offersSignIn && t.login == nil {
		return 0
	}
	forGuests := words.Set{}
	for _, c := range t.calls {
		if t.login != nil && c == t.login.calls()[0] || slices.ContainsFunc(c.slots, func(s slot) bool { return c.sendsCredential(s) }) {
			return c.index
		}
		if !c.redirected && offersSignOut(c.doc) {
			// Nothing says since when.
			return 0
		}
		if slices.ContainsFunc(c.cookies, func(held *http.Cookie) bool { return mayBeSession(held) && !forGuests[held.Name] }) {
			return c.index
		}
		// A redirect's cookies count for its first request, which may be the link in a sign-in's email.
		if len(c.sets) == 0 || t.isLaterHop(c.index) {
			continue
		}
		isPlain := c.sendsOnlyInputs()
		if !isPlain && c.startsSession() {
			return c.index
		}
		for _, name := range c.sets {
			forGuests[name] = isPlain
		}
	}
	return len(t.calls)
}

func mayBeSession(cookie *http.Cookie) bool {
	const shortestID = 8
	isOpaque := len(cookie.Value) >= shortestID && strings.ContainsAny(cookie.Value, "0123456789") || sensitive.HoldsToken(cookie.Value)
	return (isOpaque || sensitive.MayBeSessionCookie(cookie.Name)) && !idleCookie().MatchString(cookie.Name)
}

// sendsOnlyInputs reports whether a call holds nothing for which a site could have signed its sender in.
func (c *call) sendsOnlyInputs() bool {
	isTasks := func(value string) bool { return c.take.mask(value) != strings.ToLower(value) }
	return !slices.ContainsFunc(c.segments(), func(s slot) bool { return isID(s.value) && !isTasks(s.value) }) &&
		!slices.ContainsFunc(c.ownValues(), func(v sentValue) bool { return !isTasks(v.value) || v.isPassword() })
}

// sendsCredential is true of a secret that the site had not just handed out, as it does a form's token or a public key.
func (c *call) sendsCredential(s slot) bool {
	token := authScheme().ReplaceAllString(s.value, "")
	looksSecret := s.place == inHeader && sensitive.HoldsToken(token) && !idNames.In(s.name) && !plainMedia.In(s.name) ||
		s.place != inPath && len(token) >= minSecret && (sensitive.IsSecretName(s.name) || sensitive.MayBeSignInPassword(s.name))
	// A script copies a token against forgery from a cookie, which guests get too. One from anywhere else may be a login.
	repeatsCookie := isForgeryToken(s.name) && slices.ContainsFunc(c.cookies, func(held *http.Cookie) bool {
		unescaped, _ := url.PathUnescape(held.Value)
		return held.Value == token || unescaped == token
	})
	return looksSecret && !repeatsCookie &&
		!slices.ContainsFunc(c.take.recent(c), func(earlier *call) bool { return earlier.method == "GET" && earlier.mentions(token) })
}

// recent returns the calls just before this one. Looking no further back keeps learning linear.
func (t *take) recent(c *call) []*call { return t.calls[max(0, c.index-maxLookBack):c.index] }

func (o *origins) addCalls(t *take) {
	personal := o.personal[t]
	read := map[*extract.Doc]bool{}
	for _, c := range slices.Concat(t.refused, t.calls) {
		for _, s := range c.slots {
			personal.AddSent(s.value, c.index)
		}
	}
	for _, c := range t.calls {
		for _, cookie := range c.cookies {
			personal.AddStored(cookie.Value, c.index)
		}
		for _, s := range c.slots {
			if c.wasTypedIntoForm(s) && !t.beginsInput(s.value) {
				personal.AddTyped(s.value)
			}
		}
		if c.redirected || read[c.doc] {
			continue
		}
		read[c.doc] = true
		if c.index >= o.signedInFrom[t] {
			personal.AddResponse(c.doc, c.index)
		} else {
			o.guest.AddResponse(c.doc, func(value string) bool { return personal.Knew(value, c.index) })
		}
		o.noteScripts(c.doc)
	}
}

func (o *origins) noteScripts(doc *extract.Doc) {
	for _, address := range doc.ScriptAddresses() {
		if len(o.scripts) < maxScripts && !slices.Contains(o.scripts, address) {
			o.scripts = append(o.scripts, address)
		}
	}
}

func (o *origins) addBrowser(t *take, r Recording) {
	personal := o.personal[t]
	for _, typed := range r.Typed {
		if !t.beginsInput(typed.Value) {
			personal.AddTyped(typed.Value)
		}
	}
	for _, username := range t.usernames {
		if !t.isSiteName(username) {
			personal.AddTyped(username)
		}
	}
	if t.login != nil {
		for _, credential := range t.login.credentials {
			if credential.name != "username" {
				personal.AddTyped(credential.value)
			}
		}
	}
	for _, change := range r.Storage {
		personal.AddStored(change.Value, sort.Search(len(t.calls), func(i int) bool { return !t.calls[i].started.Before(change.At) }))
	}
	for _, x := range r.Exchanges {
		// A script that is fetched with a session may have been written for that user.
		asGuest := x.RequestHeader.Get("Cookie") == "" || o.signedInFrom[t] == len(t.calls)
		if x.Kind == "script" && asGuest && !r.WithoutCookies {
			o.guest.AddScript(string(x.ResponseBody), func(string) bool { return false })
		}
	}
}

// beginsInput reports whether a value is one of the task's inputs, or the start of one as it was being typed.
func (t *take) beginsInput(value string) bool {
	for _, input := range t.inputs {
		if strings.HasPrefix(strings.ToLower(input), strings.ToLower(value)) {
			return true
		}
	}
	return false
}

// provenance says where each of the skill's constants came from.
func (p *plan) provenance(s *skill.Skill, all accesses) *skill.Provenance {
	o := all[p.outcome[0].take].origins()
	evidence := provenance.Evidence{Guest: &o.guest, SignedIn: s.NeedsLogin(), RecordKeys: p.outcome.recordKeys(s.Outcome), PageControls: map[string]bool{}}
	evidence.Data, evidence.TaskWords = p.localValues, taskWords(s, p.outcome[0].take.teaching.intent)
	for _, c := range p.outcome {
		evidence.Own = append(evidence.Own, provenance.Own{Personal: o.personal[c.take], Before: c.index})
		evidence.SignedIn = evidence.SignedIn || c.index >= o.signedInFrom[c.take]
	}
	if l := p.outcome[0].take.login; l != nil {
		evidence.SignInName = path.Base(strings.TrimSuffix(l.call.address().Path, "/"))
	}
	for _, in := range s.Inputs {
		evidence.PageControls[in.Name] = optionName().MatchString(in.Name) || s.Paging != nil && (in.Name == s.Paging.Input || in.Name == s.Paging.Size)
	}
	found := &skill.Provenance{Assessments: evidence.Assessments(s), Taught: p.outcome[0].take.inputNames()}
	found.Assessments = append(found.Assessments, evidence.Mentions(s.Description, p.steps.variableValues(s))...)
	for _, address := range o.scripts {
		if u, err := url.Parse(address); err == nil && !p.outcome[0].take.private.isIn(address) {
			u.User, u.RawQuery, u.Fragment = nil, "", ""
			found.Scripts = append(found.Scripts, u.String())
		}
	}
	return found
}

// taskWords returns the names of routes such as /api/stock, where the intent is "Find stock". A route needs a
// name, so a path with only one has no room for the user's data.
func taskWords(s *skill.Skill, intent string) (found []string) {
	for _, step := range s.Steps {
		var names []string
		for _, c := range sharing.Constants((&skill.Skill{Steps: []skill.Step{{Path: step.Path}}})) {
			if sharing.ByForm(s, c).Standing != skill.Shareable {
				names = append(names, c.Value)
			}
		}
		if len(names) == 1 && slices.Contains(strings.Fields(intent), names[0]) {
			found = append(found, names[0])
		}
	}
	return found
}

// variableValues returns what the plan's requests sent, and the skill leaves to an input, the vault or a binding.
func (steps stepsByCall) variableValues(s *skill.Skill) (values []string) {
	var blanks []string
	for _, c := range slices.SortedFunc(slices.Values(sharing.Constants(s)), func(a, b skill.Constant) int { return len(b.Value) - len(a.Value) }) {
		if len(c.Value) > shortInput {
			blanks = append(blanks, c.Value, " ")
		}
	}
	withoutConstants := strings.NewReplacer(blanks...)
	for _, c := range steps.calls() {
		for _, sent := range c.slots {
			values = append(values, withoutConstants.Replace(sent.value))
		}
	}
	return values
}

// recordKeys returns the keys that all the rows of a list share, in an answer with at least two of them.
func (t track) recordKeys(o skill.Outcome) map[string]bool {
	keys := map[string]bool{}
	if o.As == skill.AsList || o.As == skill.AsPage || o.As == skill.AsStatus {
		// These have Wayfare's own field names, whatever the site.
		for _, field := range o.Fields {
			for key := range strings.SplitSeq(field.Path, "/") {
				keys[key] = true
			}
		}
	}
	// A table's headers may be people's names, so only data counts.
	if o.As != skill.AsData {
		return keys
	}
	rows, having := map[string]int{}, map[string]int{}
	for _, c := range t {
		answer, _ := c.doc.Outcome(o, c.take.lookup()) // An answer that cannot be read has no keys.
		extract.Walk(answer.Value, "", func(pointer string, _ any) {
			if having[pointer]++; strings.HasSuffix(pointer, "/*") {
				rows[pointer]++
			}
		})
	}
	for pointer, count := range having {
		row, key := pointer[:max(0, strings.LastIndex(pointer, "/"))], lastKey(pointer)
		keys[key] = keys[key] || rows[row] > 1 && count == rows[row]
	}
	return keys
}
