package extract

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAShortInputIsShownOnlyWhereItStandsByItself(t *testing.T) {
	for _, c := range []struct {
		text, value string
		shown       bool
	}{
		{"commented 2026-12-31 22:53:41", "3", false},
		{"order 1400 is saved", "14", false},
		{"saved", "a", false},
		{"issue #3 has a new comment", "3", true},
		{"3kg of rope", "3", true},
		{"Size XL, in the basket", "xl", true},
		{"本を追加", "本", true},
		{"Towropes", "rope", true},
	} {
		assert.Equal(t, c.shown, Shows(c.text, c.value), "%q in %q", c.value, c.text)
	}
}
