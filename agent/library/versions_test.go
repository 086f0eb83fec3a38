package library

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// The ledger's private values: the user's town, and a key that no caller may see.
const (
	ownTown = "Quillhaven"
	ownKey  = "zq81Kx7Vw2Rj5Tn9Bc4d"
)

// ledgerFile signs in, looks a word up at a second origin, and lists the user's entries.
const ledgerFile = `format: wayfare/v1
id: ledger
name: list-the-entries
description: List the entries
site: example.com
inputs:
  - {name: word, type: string, required: true}
  - {name: year, type: integer, required: true}
sign_in:
  - method: POST
    origin: https://app.example.com
    path: /login
    body: {kind: form, fields: [{name: user, value: "${vault.username}"}, {name: password, value: "${vault.password}"}]}
    bind: [{name: bearer, from: {in: json, path: /access}}]
steps:
  - method: GET
    origin: https://words.example.com
    path: /lookup
    query: [{name: term, value: "${input.word}"}, {name: lang, value: english}]
  - method: GET
    origin: https://app.example.com
    path: /entries/${input.year}
    query: [{name: q, value: "${input.word}"}, {name: town, value: ` + ownTown + `}, {name: sig, value: ` + ownKey + `}, {name: action, value: list}]
    headers: [{name: Authorization, value: "Bearer ${bind.bearer}"}]
outcome:
  as: data
  from: {in: json, rows: /entries/*}
  fields: [{path: "", type: array}, {path: /*, type: object}, {path: /*/nm, type: string}, {path: /*/sum, type: number}]
`

// A desk has one installed skill.
type desk struct {
	*testing.T
	*Library
}

// ledger returns the ledger's skill with some of its text replaced, as learning or a market would give it.
func ledger(t *testing.T, from Source, replacements ...string) *skill.Skill {
	s, err := skill.Parse([]byte(strings.NewReplacer(replacements...).Replace(ledgerFile)))
	require.NoError(t, err)
	if from.Bought() {
		return s
	}
	s = sharing.WithProvenance(s)
	for i, a := range s.Local.Provenance.Assessments {
		if a.Value == ownTown || a.Value == ownKey {
			s.Local.Provenance.Assessments[i].Standing = skill.Private
		}
	}
	s.Local.Effects = skill.LocalEffects{Taught: true, Intent: s.Description}
	return s
}

func newDesk(t *testing.T, from Source, replacements ...string) desk {
	d := desk{t, New(home.New(t.TempDir()))}
	require.NoError(t, d.Install(ledger(t, from, replacements...), from))
	return d
}

func (d desk) entry() Entry {
	entry, err := d.Get("ledger")
	require.NoError(d, err)
	return entry
}

func (d desk) edit(edit correct.Edit) error {
	corrections, err := edit.Corrections(d.entry().Skill)
	if err == nil {
		_, err = d.Correct(d.entry(), corrections...)
	}
	return err
}

func (d desk) exported() string {
	data, err := sharing.ShapeOf(d.entry().Skill).Marshal()
	require.NoError(d, err)
	return string(data)
}

func (d desk) importWith(replacements ...string) error {
	_, err := d.Import("", []byte(strings.NewReplacer(replacements...).Replace(d.exported())))
	return err
}

func (d desk) undo(to int) {
	_, err := d.Undo("ledger", to)
	require.NoError(d, err)
}

func (d desk) sent(name string) string {
	steps := d.entry().Skill.Steps
	for _, p := range steps[len(steps)-1].Parameters() {
		if p.Name == name {
			return p.Value
		}
	}
	return ""
}

type names = map[string]string

func TestEachChangeIsAVersionThatCanBeUndoneAndRestored(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Source{})
	digests := []string{d.entry().Digest()}
	for _, edit := range []correct.Edit{
		{RenameInputs: names{"word": "text"}, RenameFields: names{"nm": "name"}},
		{MakeInput: names{"town": "place"}, MakeFixed: names{"text": "a/b ${c}"}},
		{Description: "Show my entries"},
	} {
		require.NoError(t, d.edit(edit))
		digests = append(digests, d.entry().Digest())
	}
	require.Equal(t, []string{"name", "sum"}, d.entry().Skill.ResultFields())
	require.Equal(t, "${input.place}", d.sent("town"))
	require.Equal(t, "a/b ${$}{c}", d.sent("q"))
	for _, want := range []int{2, 1, 0} {
		d.undo(0)
		require.Equal(t, digests[want], d.entry().Digest())
	}
	_, err := d.Undo("ledger", 0)
	require.ErrorContains(t, err, "no change to undo")
	d.undo(4)
	require.Equal(t, digests[3], d.entry().Digest())

	require.ErrorContains(t, d.edit(correct.Edit{Description: "Other", RenameInputs: names{"year": "place"}}), "defined twice")
	require.Equal(t, digests[3], d.entry().Digest(), "an edit is made whole or not at all")
	require.NoError(t, d.Forget("ledger"))
	require.NoFileExists(t, d.versionsPath("ledger"))
}

func TestCorrectionsAreMadeAgainInAVersionThatIsLearnedLater(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Source{})
	require.NoError(t, d.edit(correct.Edit{
		RenameInputs: names{"word": "year", "year": "word"}, RenameFields: names{"nm": "name", "sum": "total"},
		MakeInput: names{"action": "view"},
	}))
	require.NoError(t, d.importWith("value: english", "value: danish"))
	for name, taughtAs := range map[string][]string{
		"under its first names":     nil,
		"under its corrected names": {"input.word", "input.year", "input.year", "input.word", "name: word", "name: year", "name: year", "name: word"},
	} {
		moved := ledger(t, Source{}, append(taughtAs, "path: /lookup", "path: /find", "/*/sum", "/*/amount")...)
		require.NoError(t, d.Install(moved, Source{}))
		s := d.entry().Skill
		require.Equal(t, "${input.year}", d.sent("q"), name)
		require.Equal(t, "${input.view}", d.sent("action"), name)
		require.Equal(t, "/find", s.Steps[0].Path, name)
		require.Equal(t, "danish", s.Steps[0].Query[1].Value, name)
		require.Equal(t, []string{"name", "amount"}, s.ResultFields(), name)
		if inputs, _ := d.entry().TaskInputs(names{"year": "rope"}); taughtAs == nil {
			require.Equal(t, names{"word": "rope"}, inputs)
		} else {
			require.Equal(t, names{"year": "rope"}, inputs)
		}
		d.undo(0)
		require.Equal(t, "/lookup", d.entry().Skill.Steps[0].Path)
	}
	require.NoError(t, d.Install(ledger(t, Source{}, "/*/sum", "/*/amount"), Source{}))
	require.Equal(t, "renamed the field sum to total", d.entry().Revision().Lost)
}

func TestAnImportKeepsWhatTheExportWithheldHoweverTheFileWasSaved(t *testing.T) {
	t.Parallel()
	inUTF16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, save := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16":       inUTF16,
		"curly quotes": func(text string) string { return strings.ReplaceAll(text, "teacher's", "teacher’s") },
		"commented":    func(text string) string { return "\n# mine\n---\n" + text + "\n\n" },
	} {
		d := newDesk(t, Source{})
		_, err := d.Import("", []byte(save(d.exported())))
		require.ErrorIs(t, err, ErrUnchanged, name)
		edited := strings.NewReplacer("input.word", "input.text", "name: word", "name: text", "value: list", "value: show",
			"description: List the entries", "description: Show café entries").Replace(d.exported())
		entry, err := d.Import("", []byte(save(edited)))
		require.NoError(t, err, name)
		require.Equal(t, "renamed the input word to text; changed the description; imported a file", entry.Version.Change)
		require.Equal(t, "Show café entries", entry.Skill.Description)
		require.Equal(t, []string{"${input.text}", ownTown, ownKey, "show"}, []string{d.sent("q"), d.sent("town"), d.sent("sig"), d.sent("action")})
		require.Len(t, entry.Skill.Inputs, 2)
	}
}

func TestAMistakeInAnImportedFileIsNamed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Source{})
	for want, change := range map[string][]string{
		"nothing would use the input word":              {"${input.word}", "rope"},
		"indented with a tab":                           {"\n  ", "\n\t"},
		"no description":                                {"description: List the entries\n", ""},
		"field methd not found in this part of a skill": {"method: GET", "methd: GET"},
	} {
		require.ErrorContains(t, d.importWith(change...), want)
	}
}

func TestAnImportThatMightExposeASecretIsRefused(t *testing.T) {
	t.Parallel()
	for name, change := range map[string][]string{
		"another origin":              {"https://words.example.com", "https://other.example.com"},
		"a password in a query":       {"value: list", "value: ${vault.password}"},
		"a token in a query":          {"value: list", "value: ${bind.bearer}"},
		"a token through a filter":    {"${bind.bearer}", "${bind.bearer|upper}"},
		"a cookie in a query":         {"value: list", "value: ${cookie.sid}"},
		"a password written out":      {"${vault.password}", "hunter2"},
		"a new password":              {"name: lang", "name: password", "value: english", "value: hunter2"},
		"the town at another origin":  {"value: english", "value: in ${input.town}"},
		"the year at another origin":  {"value: english", "value: ${input.year}"},
		"the key where it is echoed":  {"value: list", "value: ${input.sig}"},
		"a write as a sign-in":        {"path: /login", "path: /entries/delete"},
		"another route":               {"path: /entries/", "path: /keys/"},
		"another part of the answer":  {"rows: /entries/*", "rows: /account/*"},
		"a token among the fields":    {"/*/sum", "/*/access_token"},
		"an input that reads a file":  {"format: wayfare/v1", "format: wayfare/v2", "type: integer", "type: file"},
		"a binding of something else": {"path: /access", "path: /refresh"},
	} {
		d := newDesk(t, Source{})
		before := d.entry().Digest()
		err := d.importWith(change...)
		require.ErrorIs(t, err, home.ErrInvalid, name)
		require.NotErrorIs(t, err, ErrUnchanged, name)
		require.NotContains(t, err.Error(), ownKey, name)
		require.Equal(t, before, d.entry().Digest(), name)
	}
	d := newDesk(t, Source{})
	require.ErrorIs(t, d.edit(correct.Edit{MakeInput: names{"entries": "what"}}), correct.ErrRefused)
	d = newDesk(t, Source{}, "/*/sum", "/*/access_token")
	require.ErrorIs(t, d.edit(correct.Edit{RenameFields: names{"access_token": "note"}}), correct.ErrRefused)
}

func TestAnEditedBoughtSkillKeepsItsGuardAndLosesItsTrust(t *testing.T) {
	t.Parallel()
	bought := Source{Market: "https://market.example"}
	d := newDesk(t, bought, "method: GET", "method: POST")
	require.NoError(t, d.edit(correct.Edit{Description: "Search and read the entries"}))
	require.Equal(t, effects.Unproven, d.entry().Revision().Effect, "a description vouches for nothing")

	_, err := d.StateEffect("ledger", "", skill.SaysRead, ByCommand)
	require.NoError(t, err)
	require.NoError(t, d.edit(correct.Edit{RenameInputs: names{"word": "text"}}))
	require.Equal(t, effects.Reads, d.entry().Revision().Effect, "the same requests are sent")

	require.NoError(t, d.ApproveLoginUse(d.entry()))
	require.NoError(t, d.edit(correct.Edit{MakeInput: names{"lang": "lang"}}))
	require.Equal(t, effects.Unproven, d.entry().Revision().Effect)
	require.True(t, d.entry().NeedsApproval())
	require.Equal(t, bought, d.entry().Source)
	d.undo(0)
	require.Equal(t, effects.Unproven, d.entry().Revision().Effect)
	require.True(t, d.entry().NeedsApproval())
}
