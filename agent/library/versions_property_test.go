package library

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// ownWord is a private value that only a correction puts in the skill.
const ownWord = "Marrowgate"

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// changeAtRandom tries one edit, import or undo, most of which aim at a verdict.
func changeAtRandom(r *rand.Rand, d desk) (string, error) {
	s := d.entry().Skill
	input := "word"
	if len(s.Inputs) > 0 {
		input = pick(r, s.Inputs...).Name
	}
	name := pick(r, "search", "delete", "town", "query", ownTown, "text")
	switch r.IntN(3) {
	case 0:
		edit := pick(r,
			correct.Edit{Description: pick(r, "Search the entries", "Delete an entry", "Read entries in "+ownTown, "Read entries")},
			correct.Edit{RenameInputs: names{input: name}},
			correct.Edit{RenameFields: names{pick(r, "nm", "sum"): name}},
			correct.Edit{MakeInput: names{pick(r, "town", "sig", "action", "lang", "entries", "remove"): name}},
			correct.Edit{MakeFixed: names{input: pick(r, ownWord, ownTown, "2024", "list", "delete")}},
		)
		return fmt.Sprintf("%+v", edit), d.edit(edit)
	case 1:
		from := pick(r, "value: english", "value: list", "value: delete", "value: ${input."+input+"}")
		to := pick(r, "list", ownWord, ownTown, "${input.town}", "${input.sig}", "${vault.password}", "${bind.bearer}", "${input."+input+"}")
		change := pick(r,
			[]string{from, "value: " + to}, []string{from, "value: " + to},
			[]string{"method: DELETE", "method: GET"}, []string{"method: POST\n    origin: https://words", "method: GET\n    origin: https://words"},
			[]string{"write: true\n", ""}, []string{"/remove", "/lookup"}, []string{"words.example", "app.example"},
			[]string{"app.example", "words.example"}, []string{"name: action", "name: view"}, []string{"name: lang", "name: " + ownTown},
			[]string{"description: " + s.Description, "description: Search the entries"},
		)
		return fmt.Sprintf("import %q", change), d.importWith(change...)
	default:
		to := r.IntN(4)
		_, err := d.Undo("ledger", to)
		return fmt.Sprint("undo to ", to), err
	}
}

func TestNoChangeLoosensAVerdictOnWritesOrSecrets(t *testing.T) {
	t.Parallel()
	for seed := range uint64(32) {
		r := rand.New(rand.NewPCG(seed, 18))
		from := pick(r, Source{}, Source{}, Source{Market: "https://market.example"})
		d := newDesk(t, from, pick(r,
			nil, []string{"method: GET", "method: POST"}, []string{"method: GET", "method: DELETE"},
			[]string{"value: list", "value: delete"}, []string{"/lookup", "/remove"},
			[]string{"site:", "write: true\nsite:"}, []string{"List the entries", "Delete the entries"},
		)...)
		if r.IntN(4) == 0 {
			_, err := d.StateEffect("ledger", "", skill.SaysRead, ByPerson)
			require.NoError(t, err)
		}
		first, trail, made := d.entry().Skill, fmt.Sprint("seed ", seed), 0
		for tries := 0; made < 6 && tries < 40; tries++ {
			before := d.entry()
			change, err := changeAtRandom(r, d)
			after := d.entry()
			if err != nil {
				require.Equal(t, before.Digest(), after.Digest(), trail)
				continue
			}
			trail, made = trail+"\n"+change, made+1
			requireNoLooserEffect(t, before.Skill, after.Skill, trail)
			requireSecretsStay(t, first, after, trail)
		}
		require.Equal(t, 6, made, trail)
	}
}

func requireNoLooserEffect(t *testing.T, before, after *skill.Skill, trail string) {
	require.False(t, effects.Of(before).Effect.IsStricterThan(effects.Of(after).Effect), trail)
	unstated := func(s *skill.Skill) effects.Effect {
		return effects.Of(effects.WithStatement(s, skill.Statement{})).Effect
	}
	require.False(t, unstated(before).IsStricterThan(unstated(after)), trail)
	require.False(t, effects.Of(after).Effect.IsStricterThan(effects.Of(sharing.ShapeOf(after).Skill()).Effect), trail)
}

func requireSecretsStay(t *testing.T, first *skill.Skill, entry Entry, trail string) {
	text := func(value any) string {
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		return strings.ToLower(string(encoded))
	}
	s, private := entry.Skill, []string{ownWord}
	require.Equal(t, first.SignIn, s.SignIn, trail)
	require.NotContains(t, text(s.Steps), "${vault.", trail)
	require.NotContains(t, text(s.Steps[0]), "${bind.", trail)
	require.NotContains(t, text(s.Steps[1].Query), "${bind.", trail)
	if !entry.Source.Bought() {
		private = append(private, ownTown, ownKey)
		require.NotContains(t, text(entry.Revision()), strings.ToLower(ownKey), trail)
		require.NotContains(t, text(s.Steps[0]), strings.ToLower(ownKey), trail)
		for _, c := range sharing.SentBy(s.Steps[0]) {
			require.False(t, c.Value == ownTown && s.Steps[0].Origin == first.Steps[0].Origin, trail)
		}
	}
	for _, value := range private {
		require.NotContains(t, text(sharing.ShapeOf(s).Skill()), strings.ToLower(value), trail)
	}
}
