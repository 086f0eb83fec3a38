package replay

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/template"
)

// savedCookies is the vault's name for a browser's Cookie header.
const savedCookies = "cookie"

func (x *run) secret(origin, name string) (string, error) {
	if name == "basic" {
		username, err := x.secret(origin, "username")
		if err != nil {
			return "", err
		}
		password, err := x.secret(origin, "password")
		encoded := base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
		x.secrets = append(x.secrets, encoded)
		return encoded, err
	}
	if x.Credentials != nil {
		value, ok, err := x.Credentials.Secret(origin, name)
		if err != nil {
			return "", fail(CodeLoginRequired, "%v", err)
		}
		if ok {
			if name != "username" && !slices.Contains(x.secrets, value) {
				x.secrets = append(x.secrets, value)
			}
			return value, nil
		}
	}
	f := fail(CodeLoginRequired, "the vault has no %s for %s", name, origin)
	f.next = x.howToSave(origin, name)
	return "", f
}

func (x *run) howToSave(origin, name string) string {
	if name == "username" || name == "password" {
		return fmt.Sprintf("Save it with `wayfare vault set %s --username NAME`.", origin)
	}
	where := ""
	if auth := x.skill.Auth; auth != nil {
		if name == savedCookies {
			where = " It is the Cookie header of a signed-in browser, with " + strings.Join(auth.Cookies, ", ") + "."
		}
		for _, stored := range auth.Stored {
			if stored.Secret == name {
				where = " A signed-in browser keeps it in " + strings.TrimSpace(stored.Area+"Storage "+stored.Key) + "."
			}
		}
	}
	return fmt.Sprintf("Save it with `wayfare vault set %s --secret %s`.%s", origin, name, where)
}

// trusts reports whether the user saved, for an origin, a secret of a kind that this skill uses.
func (x *run) trusts(origin string) bool {
	return slices.ContainsFunc(append(x.skill.Secrets(), "password", savedCookies), func(name string) bool {
		_, err := x.secret(origin, name)
		return err == nil
	})
}

// loadSavedCookies reads the session that the skill cannot start. One of its origins must have it.
func (x *run) loadSavedCookies() error {
	if !x.skill.UsesSavedCookies() {
		return nil
	}
	x.session.saved = map[string][]*http.Cookie{}
	var absent error
	for _, origin := range x.skill.Origins() {
		text, err := x.secret(origin, savedCookies)
		if err != nil {
			if absent == nil || origin == x.last().Origin {
				absent = err
			}
			continue
		}
		x.session.saved[origin] = parseSavedCookies(text, x.skill.Auth.Cookies[0])
		for _, cookie := range x.session.saved[origin] {
			if len(cookie.Value) >= minTokenBytes {
				x.secrets = append(x.secrets, cookie.Value)
			}
		}
	}
	if len(x.session.saved) == 0 {
		return absent
	}
	return nil
}

// parseSavedCookies takes a Cookie header, with or without its name, or one cookie's value alone.
func parseSavedCookies(text, lone string) []*http.Cookie {
	text = strings.TrimSpace(text)
	if name, rest, found := strings.Cut(text, ":"); found && strings.EqualFold(name, "cookie") {
		text = rest
	}
	if !strings.Contains(strings.TrimRight(text, "="), "=") {
		text = lone + "=" + text
	}
	return (&http.Request{Header: http.Header{"Cookie": {text}}}).Cookies()
}

// Shorter values than these could be in an answer by chance.
const (
	minSecretBytes = 8
	minTokenBytes  = 16
)

// hidden returns the secrets that a site could repeat to the caller.
func (x *run) hidden() []string {
	if !x.needsLogin {
		return nil
	}
	hidden := slices.DeleteFunc(slices.Clone(x.secrets), func(secret string) bool { return len(secret) < minSecretBytes })
	for name, value := range x.bound {
		if x.sources[name].token && len(value) >= minTokenBytes {
			hidden = append(hidden, value)
		}
	}
	for _, kept := range x.session.Cookies {
		pair, _, _ := strings.Cut(kept.SetCookie, ";")
		if _, value, _ := strings.Cut(pair, "="); looksRandom(value) {
			hidden = append(hidden, value)
		}
	}
	// A link in the answer would spell a secret as a URL does.
	for _, secret := range slices.Clone(hidden) {
		if escaped := url.QueryEscape(secret); escaped != secret {
			hidden = append(hidden, escaped, strings.ReplaceAll(escaped, "+", "%20"), url.PathEscape(secret))
		}
	}
	return hidden
}

// looksRandom tells a session's cookie from one that holds a preference in words.
func looksRandom(value string) bool {
	mixedCase := value != strings.ToLower(value) && value != strings.ToUpper(value)
	return len(value) >= minTokenBytes && (mixedCase || strings.ContainsAny(value, "0123456789"))
}

func masker(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, "[secret]")
	}
	return strings.NewReplacer(pairs...)
}

func (x *run) mask(text string) string { return masker(x.hidden()).Replace(text) }

// encode writes the answer as JSON, without the secrets that the site repeated in it.
func (x *run) encode(value any) (json.RawMessage, error) {
	encoded, err := plainJSON(value)
	repeated := slices.DeleteFunc(x.hidden(), func(secret string) bool { return !bytes.Contains(encoded, []byte(template.JSONText(secret))) })
	if err != nil || len(repeated) == 0 {
		return encoded, err
	}
	return plainJSON(masked(value, masker(repeated)))
}

func plainJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func masked(value any, mask *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return mask.Replace(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = masked(item, mask)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[mask.Replace(key)] = masked(member, mask)
		}
		return members
	default:
		return value
	}
}
