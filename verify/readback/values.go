package readback

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	account     = "{account}"
	freshPrefix = "{fresh"
	madePrefix  = "{made:"
)

var placeholder = lazyregexp.New(`\{(account|fresh(:\w{1,40})?|made:/[^{}]{0,200})\}`)

func placeholdersIn(inputs map[string]string, prefix string) (found []string) {
	for name, value := range inputs {
		if name != Key {
			found = append(found, placeholder().FindAllString(value, -1)...)
		}
	}
	return words.SortedSet(slices.DeleteFunc(found, func(name string) bool { return !strings.HasPrefix(name, prefix) }))
}

// FreshIn returns the fresh placeholders of the inputs, such as {fresh} and {fresh:title}, sorted.
func FreshIn(inputs map[string]string) []string { return placeholdersIn(inputs, freshPrefix) }

func usesMade(inputs map[string]string) bool { return len(placeholdersIn(inputs, madePrefix)) > 0 }

// Values fill the placeholders of one trial. A fresh placeholder keeps its value throughout.
type Values struct {
	account string
	fresh   map[string]string
	made    any
}

// NewValues returns the values of a trial as the account with this name.
func NewValues(account string) *Values { return &Values{account: account, fresh: map[string]string{}} }

// Pin gives fresh placeholders these values, in place of random ones.
func (v *Values) Pin(texts map[string]string) { maps.Copy(v.fresh, texts) }

// SetMade gives the setup's result, from which {made:POINTER} takes its value.
func (v *Values) SetMade(result json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	_ = decoder.Decode(&v.made) // Without a result, each pointer finds nothing, and Fill says so.
}

// Declare makes the fresh values of those inputs of s that take a number, which must be digits.
func (v *Values) Declare(s *skill.Skill, inputs map[string]string) {
	for _, in := range s.Inputs {
		if in.Type != skill.TypeInteger && in.Type != skill.TypeNumber {
			continue
		}
		for _, name := range FreshIn(map[string]string{in.Name: inputs[in.Name]}) {
			if v.fresh[name] == "" {
				v.fresh[name] = random("123456789", 8)
			}
		}
	}
}

// Fresh returns the value of a fresh placeholder. It is lower-case letters, which names, slugs and titles all take.
func (v *Values) Fresh(name string) string {
	if v.fresh[name] == "" {
		v.fresh[name] = "wf" + random("bcdfghjklmnpqrtvwxz", 10)
	}
	return v.fresh[name]
}

func random(alphabet string, length int) string {
	text := make([]byte, length)
	_, _ = rand.Read(text) // It never fails.
	for i, b := range text {
		text[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(text)
}

// Fill returns the inputs with their placeholders replaced, and without a plan.
func (v *Values) Fill(inputs map[string]string) (filled map[string]string, err error) {
	filled = map[string]string{}
	for name, text := range inputs {
		if name == Key {
			continue
		}
		filled[name] = placeholder().ReplaceAllStringFunc(text, func(found string) string {
			pointer, isMade := strings.CutPrefix(strings.TrimSuffix(found, "}"), madePrefix)
			switch {
			case found == account:
				return v.account
			case !isMade:
				return v.Fresh(found)
			}
			if at := extract.At(v.made, pointer); len(at) > 0 {
				if value, ok := extract.Scalar(at[0]); ok {
					return value
				}
			}
			err = fmt.Errorf("the setup's result has no value for %s", found)
			return ""
		})
	}
	return filled, err
}

// Example returns a value with a stand-in for each placeholder, so that it can be checked before any run.
func Example(value string) string { return placeholder().ReplaceAllString(value, "1") }
