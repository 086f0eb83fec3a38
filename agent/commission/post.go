package commission

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// Post asks that somebody learn a task. It sends nothing if the request holds any of the real inputs, which are never sent.
func (rq *Requester) Post(
	ctx context.Context, market api.Client, request api.BountyRequest, inputs map[string]string,
) (api.Bounty, error) {
	if err := rq.CheckPublic(ctx, market.URL, request, inputs); err != nil {
		return api.Bounty{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	posted, _, err := market.PostBounty(ctx, request)
	if err != nil {
		return posted, fmt.Errorf("post the bounty: %w", err)
	}
	return posted, nil
}

// CheckPublic says why a bounty must not be posted: it holds a real input or a secret, or its site is private.
func (rq *Requester) CheckPublic(ctx context.Context, market string, request api.BountyRequest, inputs map[string]string) error {
	for _, dummy := range request.Dummies {
		if names := slices.Sorted(maps.Keys(dummy)); !slices.Equal(names, slices.Sorted(maps.Keys(inputs))) {
			return fmt.Errorf("the real inputs must have the dummies' names, %q, "+
				"so that the bounty can be checked for them", names)
		}
	}
	origin, err := skill.OriginOf(request.URL)
	if err != nil {
		return err
	}
	site, err := skill.SiteOf(origin)
	if u, _ := url.Parse(request.URL); err != nil || u.User != nil {
		return errors.New("a bounty's URL cannot hold a login")
	}
	if err := requireNoneOf(inputs, request, site); err != nil {
		return err
	}
	if published := request.URL + " " + request.Intent +
		fmt.Sprint(request.Dummies, request.Expected); rq.vault.Masker().Text(published) != published {
		return errors.New("the bounty holds a secret from the vault")
	}
	if public, _ := markets.MayName(ctx, market, origin); !public {
		return fmt.Errorf("%s is not a public site, so no stranger can learn it", site)
	}
	return nil
}

// requireNoneOf fails if any part of a bounty holds a real input, and names that part. The site's own name is not
// searched, since it is public anyway.
func requireNoneOf(inputs map[string]string, request api.BountyRequest, site string) error {
	_, address, _ := strings.Cut(strings.ToLower(request.URL), "://")
	for name := range inputs {
		address = strings.ReplaceAll(address, "{"+strings.ToLower(name)+"}", " ")
	}
	places := [][2]string{
		{"the URL", strings.Replace(address, site, " ", 1)}, {"the intent", strings.Replace(request.Intent, site, " ", 1)},
	}
	for i, dummy := range request.Dummies {
		for _, name := range slices.Sorted(maps.Keys(dummy)) {
			places = append(places, [2]string{fmt.Sprintf("the %s of dummy %d", name, i+1), dummy[name]},
				[2]string{"an input's name", name})
		}
	}
	for i, text := range request.Expected {
		places = append(places, [2]string{fmt.Sprintf("expected text %d", i+1), text})
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		for _, place := range places {
			if reveals(place[1], inputs[name]) {
				return fmt.Errorf("%s holds your real %s, or a word of it, and would become public: nothing was sent",
					place[0], name)
			}
		}
	}
	return nil
}

// telling is the length from which a value is also looked for inside longer words, and each of its words on its own.
// Shorter ones would match by coincidence.
const telling = 4

func reveals(text, value string) bool {
	shown, private := bareWords(text), bareWords(value)
	switch whole := strings.Join(private, ""); {
	case whole == "":
		return strings.TrimSpace(value) != "" && strings.Contains(text, strings.TrimSpace(value))
	case len(whole) >= telling && strings.Contains(strings.Join(shown, ""), whole):
		return true
	case strings.Contains(" "+strings.Join(shown, " ")+" ", " "+strings.Join(private, " ")+" "):
		return true
	}
	// A year alone reveals nothing: the real date and a dummy date will often share it.
	return slices.ContainsFunc(private, func(word string) bool {
		isYear := utf8.RuneCountInString(word) == telling && !strings.ContainsFunc(word, unicode.IsLetter)
		return len(word) >= telling && !isYear && slices.Contains(shown, word)
	})
}

var percentEscapes = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)

// bareWords returns a text's words without letter case, accents, punctuation or URL escapes, so that "S%C3%A3o+Paulo"
// matches "sao paulo".
func bareWords(text string) []string {
	for range 2 {
		text = percentEscapes.ReplaceAllStringFunc(text, func(escaped string) string {
			plain, _ := url.PathUnescape(escaped) // The pattern matches only what it can read.
			return plain
		})
	}
	return words.InText(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}
