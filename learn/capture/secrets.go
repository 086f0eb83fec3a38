package capture

import (
	"slices"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// Secrets returns what has been put into password, card and one-time-code fields.
func (s *Session) Secrets() []string { return slices.Clone(s.secrets) }

// tokenRun finds each token in a value, even if the value is JSON.
var tokenRun = lazyregexp.New(`[\w.~+/=%-]{16,}`)

// Tokens returns the credentials that sites have kept in cookies and web storage. A value
// that scripts can read counts only if it is named like a credential, since it may otherwise be a part of the answer.
func (s *Session) Tokens() (tokens []string) {
	r := s.recorder
	r.locked(func() {
		for _, change := range r.storage.changes {
			if !sensitive.IsSecretName(change.Key) && (change.Area != "cookie" || !r.storage.httpOnly[change.Key]) {
				continue
			}
			for _, run := range tokenRun().FindAllString(change.Value, -1) {
				if cookies.LooksRandom(run) && (run == change.Value || sensitive.HoldsToken(run)) {
					tokens = append(tokens, run)
				}
			}
		}
	})
	return tokens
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
	if s.options.HoldsSecret == nil || len(values) == 0 {
		return nil
	}
	refs := []string{}
	for ref, value := range values {
		if s.options.HoldsSecret(value) {
			refs = append(refs, ref)
		}
	}
	if s.guardsFields = s.guardsFields || len(refs) > 0; !s.guardsFields {
		return nil
	}
	_, err := f.evaluate(rod.Eval(keepWhole, refs))
	return err
}
