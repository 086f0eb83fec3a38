package learn_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// privateValues are what one recording must not give away, by kind. Some show
// it by their form, and the others by the part that they play in the recording.
type privateValues map[string]string

func drawPrivate(r *rand.Rand) privateValues {
	run := func(alphabet string, length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(text)
	}
	word := func() (text string) {
		for range 4 {
			text += run("bdfgklmnprstvz", 1) + run("aeiou", 1)
		}
		return text
	}
	const digits, hex, letters = "0123456789", "0123456789abcdef", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return privateValues{
		"token":    run(letters+digits, 28),
		"hex":      run(hex, 32),
		"uuid":     strings.Join([]string{run(hex, 8), run(hex, 4), "4" + run(hex, 3), "a" + run(hex, 3), run(hex, 12)}, "-"),
		"email":    word() + "@" + word() + ".example",
		"phone":    "+44 7" + run(digits, 3) + " " + run(digits, 3) + " " + run(digits, 3),
		"username": word(),
		"password": word() + "-" + word(),
		"cookie":   word() + run(digits, 2),
		"bearer":   word() + "_" + word(),
		"input":    word(),
	}
}

var spellPrivate = map[string]func(string) string{
	"plain":  func(v string) string { return v },
	"url":    url.QueryEscape,
	"base64": func(v string) string { return base64.StdEncoding.EncodeToString([]byte(v)) },
}

// A planting puts one kind of value in one place.
type planting struct{ place, kind, spelling string }

// A leakTrial is a set of recordings to learn from.
type leakTrial struct {
	plantings      []planting
	recordings     int
	constant, task bool
}

// leaks learns from the trial, and returns the kinds of value that came out.
func (trial leakTrial) leaks(t *testing.T, r *rand.Rand) (kinds []string, learned bool) {
	t.Helper()
	var recordings []trace.Recording
	var private []privateValues
	for i := range trial.recordings {
		values := drawPrivate(r)
		if typed := values["input"]; trial.constant && i > 0 {
			values = maps.Clone(private[0])
			values["input"] = typed
		}
		visit := newPrivateVisit(values, i)
		for _, p := range trial.plantings {
			// Without examples, nothing says what was typed.
			if p.kind != "input" || trial.task {
				hidingPlaces[p.place](visit, spellPrivate[p.spelling](values[p.kind]))
			}
		}
		recordings, private = append(recordings, visit.recording(trial.task)), append(private, values)
	}
	published, learned := publishedText(t, recordings)
	// Names are respelled, so letter case and punctuation must not hide a value.
	letters := func(text string) string { return strings.Join(words.InText(text), "") }
	published = letters(published)
	for _, values := range private {
		for kind, value := range values {
			for _, spell := range spellPrivate {
				once := spell(value)
				for _, form := range []string{once, url.QueryEscape(once), url.PathEscape(once)} {
					if strings.Contains(published, letters(form)) && (kind != "input" || trial.task) {
						kinds = append(kinds, kind)
					}
				}
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), learned
}

// publishedText is all that learning hands out: its refusal, or each skill's files, routes and usage.
func publishedText(t *testing.T, recordings []trace.Recording) (string, bool) {
	t.Helper()
	skills, err := learn.Learn(recordings, "Show an item")
	if err != nil {
		return err.Error(), false
	}
	var text strings.Builder
	for _, s := range skills {
		files, err := export.Files(sharing.ShapeOf(s))
		require.NoError(t, err)
		fmt.Fprintf(&text, "%s %v %s\n", files, sharing.ShapeOf(s).Skill().Routes(), export.Usage(s))
	}
	return text.String(), true
}

func TestAVisitWithNothingPlantedIsLearnedAndKeepsItsLogin(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	for _, task := range []bool{true, false} {
		for recordings := 1; recordings <= 2; recordings++ {
			kinds, learned := leakTrial{recordings: recordings, constant: true, task: task}.leaks(t, r)
			require.True(t, learned)
			require.Empty(t, kinds)
		}
	}
}

func TestNoPrivateValueLeavesAnyPlace(t *testing.T) {
	t.Parallel()
	for n, place := range slices.Sorted(maps.Keys(hidingPlaces)) {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(2, uint64(n)))
			var found []string
			for _, kind := range slices.Sorted(maps.Keys(drawPrivate(r))) {
				for _, spelling := range slices.Sorted(maps.Keys(spellPrivate)) {
					// A value that never varies is the hardest to tell from a constant.
					for _, trial := range []leakTrial{{recordings: 2, constant: true, task: true}, {recordings: 1, task: r.IntN(2) == 0}} {
						trial.plantings = []planting{{place, kind, spelling}}
						if kinds, _ := trial.leaks(t, r); len(kinds) > 0 {
							found = append(found, fmt.Sprintf("%s/%s/%d/task=%t", kind, spelling, trial.recordings, trial.task))
						}
					}
				}
			}
			require.Empty(t, strings.Join(found, " "), "leaks, as kind/spelling/recordings/mode")
		})
	}
}

func TestNoPrivateValueLeavesManyPlacesAtOnce(t *testing.T) {
	t.Parallel()
	const trials = 200
	r := rand.New(rand.NewPCG(3, 3))
	pick := func(names []string) string { return names[r.IntN(len(names))] }
	places, kinds, spellings := slices.Sorted(maps.Keys(hidingPlaces)), slices.Sorted(maps.Keys(drawPrivate(r))), slices.Sorted(maps.Keys(spellPrivate))
	skills := 0
	for range trials {
		trial := leakTrial{recordings: 1 + r.IntN(3), constant: r.IntN(2) == 0, task: r.IntN(2) == 0}
		for range 1 + r.IntN(8) {
			trial.plantings = append(trial.plantings, planting{pick(places), pick(kinds), pick(spellings)})
		}
		leaked, learned := trial.leaks(t, r)
		require.Empty(t, leaked, "%+v", trial)
		if learned {
			skills++
		}
	}
	require.Greater(t, skills, trials/2, "refusing everything would leak nothing too")
}
