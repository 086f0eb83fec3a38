package commission

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func TestABountyThatHoldsARealInputInAnySpellingIsNotSent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ own, url, intent, dummy, where string }{
		{"Tokyo", "/", "flights to TOKYO", "Oslo", "the intent"},
		{"São Paulo", "/to/sao-paulo", "flights", "Oslo", "the URL"},
		{"São Paulo", "/?to=S%25C3%25A3o+Paulo&x=100%", "flights", "Oslo", "the URL"},
		{"Jane Okafor", "/", "people", "Tom Okafor", "the to of dummy 1"},
		{"AB-1234", "/", "orders", "xab1234", "the to of dummy 1"},
		{"NRT", "/", "flights", "nrt", "the to of dummy 1"},
		{"東京", "/", "東京の天気", "大阪", "the intent"},
		{"2", "/", "flights for 2 adults", "1", "the intent"},
		{"2", "/v2", "flights", "12", ""},
		{"2026-11-14", "/", "flights", "2026-12-01", ""},
		{"shop", "/{to}", "flights at shop.example", "Oslo", ""},
	} {
		request := api.BountyRequest{
			URL: "https://shop.example" + c.url, Intent: c.intent, Dummies: []map[string]string{{"to": c.dummy}},
		}
		if err := requireNoneOf(map[string]string{"to": c.own}, request, "shop.example"); c.where == "" {
			require.NoError(t, err, c.own)
		} else {
			require.ErrorContains(t, err, c.where+" holds your real to", c.own)
		}
	}
}

func TestRealInputsGoUnaskedOnlyToTheBountysHostAndTheSitesMainOnes(t *testing.T) {
	t.Parallel()
	for origin, expected := range map[string]bool{
		"https://shop.host.example": true, "https://api.host.example": true, "https://worker.host.example": false,
		"http://shop.host.example": false,
	} {
		s := &skill.Skill{Site: "host.example", Steps: []skill.Step{{Origin: origin}, {Origin: "https://shop.host.example"}}}
		require.Equal(t, expected, unexpectedOrigin(s, "https://shop.host.example/{word}") == "", origin)
	}
}
