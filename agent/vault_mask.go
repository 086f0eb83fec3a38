package agent

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
)

// mask hides every secret of the vault in text. Call it before the text is cut short.
func (a *Agent) mask(text string) string {
	saved, used := a.maskers()
	return used.Text(saved.Text(text))
}

// maskJSON is mask for a document, which stays valid.
func (a *Agent) maskJSON(document json.RawMessage) json.RawMessage {
	saved, used := a.maskers()
	return used.JSON(saved.JSON(document))
}

func (a *Agent) maskers() (saved, used *mask.Masker) {
	// A vault that cannot be read gives a site nothing beyond what was handed out.
	contents, _ := vault{a}.contents()
	a.memory.mu.Lock()
	defer a.memory.mu.Unlock()
	return contents.masker(), mask.New(slices.Collect(maps.Keys(a.memory.handedOut))...)
}

// distinctSecrets leaves out short words and numbers, until they are used. Hiding
// one site's "admin" on every other site's pages would give it away.
func (c vaultContents) distinctSecrets() (secrets []string) {
	for _, entry := range c.Entries {
		secrets = slices.AppendSeq(secrets, maps.Values(entry.Spare))
		for name, value := range entry.Secrets {
			switch name {
			case "username":
			case "password":
				secrets = append(secrets, value, entry.Secrets["username"]+":"+value)
			case "cookie":
				secrets = append(append(secrets, value), randomValues(value)...)
			default:
				secrets = append(secrets, value)
			}
		}
	}
	for _, imported := range c.Cookies {
		for _, cookie := range imported {
			if value := cookie.HTTP().Value; cookies.LooksRandom(value) {
				secrets = append(secrets, value)
			}
		}
	}
	return slices.DeleteFunc(secrets, func(s string) bool {
		return len(s) < mask.Distinct && (strings.TrimFunc(s, unicode.IsLetter) == "" || strings.TrimFunc(s, unicode.IsDigit) == "")
	})
}

func randomValues(cookieHeader string) (values []string) {
	for pair := range strings.SplitSeq(cookieHeader, ";") {
		if _, value, _ := strings.Cut(strings.TrimSpace(pair), "="); cookies.LooksRandom(value) {
			values = append(values, value)
		}
	}
	return values
}
