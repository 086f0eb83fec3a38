package capture

import (
	"slices"
	"strings"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// Secrets returns what has been put into password, card and one-time-code fields.
func (s *Session) Secrets() []string { return slices.Clone(s.secrets) }

// tokenRun finds each token in a value, even if the value is JSON.
var tokenRun = lazyregexp.New(`[\w.~+/=%-]{16,}`)

// Tokens returns the credentials that sites have kept in cookies and web storage, or that pages have sent in headers.
// A value that scripts can read counts only if it is named like a credential, since it may otherwise be a part of the answer.
func (s *Session) Tokens() (tokens []string) {
	r := s.recorder
	// Each value has the part of it that is a token even if it does not look like one.
	values, isCredential := map[string]string{}, map[string]bool{}
	r.locked(func() {
		for _, change := range r.storage.changes {
			if sensitive.IsSecretName(change.Key) || change.Area == "cookie" && r.storage.httpOnly[change.Key] {
				values[change.Value] = change.Value
			}
		}
		for _, h := range r.traffic.hops {
			for name, sent := range h.RequestHeader {
				if _, judged := isCredential[name]; !judged {
					isCredential[name] = carriesCredential(name)
				}
				if isCredential[name] && len(sent) > 0 {
					values[sent[0]] = sent[0][strings.LastIndexByte(sent[0], ' ')+1:]
				}
			}
		}
	})
	for value, whole := range values {
		for _, run := range tokenRun().FindAllString(value, -1) {
			if cookies.LooksRandom(run) && (run == whole || sensitive.HoldsToken(run)) {
				tokens = append(tokens, run)
			}
		}
	}
	return tokens
}

// carriesCredential leaves out a key that only makes a request unique, since that may become a record's id.
func carriesCredential(header string) bool {
	header = strings.ToLower(header)
	return header == "authorization" || sensitive.IsSecretName(header) && !strings.Contains(header, "idempotency")
}

// showsUnmasked reports whether a text that a page shows still has the wanted one once its secrets are hidden, or is it.
// Otherwise a caller could wait for ever longer parts of a secret, and so read it.
func (s *Session) showsUnmasked(shown, wanted string) bool {
	if s.options.Masking == nil || wanted == "" {
		return true
	}
	masked := s.options.Masking()(shown)
	tidy := func(text string) string { return strings.ToLower(words.Squeeze(text)) }
	return masked == shown || strings.Contains(tidy(masked), tidy(wanted)) || tidy(shown) == tidy(wanted)
}

// keepWhole lets a field's text be replaced but not edited, since what was left of a secret would not be recognised.
const keepWhole = `(refs) => {
	const state = globalThis.wayfare;
	if (!state) return;
	if (!state.whole) addEventListener('beforeinput', (event) => {
		const field = event.composedPath()[0];
		if (!state.whole.has(field) || event.inputType === 'insertLineBreak' && field.matches('input')) return;
		if (String(getSelection()).trim().length < (field.value ?? field.innerText).trim().length) event.preventDefault();
	}, true);
	state.whole = new Set(refs.map((ref) => state.elements.get(ref)?.deref()));
}`

// guardFields installs keepWhole on the fields that hold a secret. values has the text of a frame's fields, by ref.
func (s *Session) guardFields(f *frame, values map[string]string) error {
	if s.options.Masking == nil || len(values) == 0 {
		return nil
	}
	refs, mask := []string{}, s.options.Masking()
	for ref, value := range values {
		if mask(value) != value {
			refs = append(refs, ref)
		}
	}
	if s.guardsFields = s.guardsFields || len(refs) > 0; !s.guardsFields {
		return nil
	}
	_, err := f.evaluate(rod.Eval(keepWhole, refs))
	return err
}
