package replay

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/template"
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
			// A short password that equals the username is not masked: the mask on the username would reveal the password.
			username, _, _ := x.Credentials.Secret(origin, "username")
			if name != "username" && (value != username || len(value) >= mask.Distinct) && !slices.Contains(x.secrets, value) {
				x.secrets = append(x.secrets, value)
			}
			return value, nil
		}
	}
	f := fail(CodeLoginRequired, "the vault has no %s for %s", name, origin)
	f.next = x.howToSave(origin, name)
	return "", f
}

func (x *run) howToSave(origin, name string) advice.Text {
	if name == "username" || name == "password" {
		return advice.Textf("%s", advice.Remedy{Kind: advice.SaveLogin, Origin: origin})
	}
	var where advice.Text
	if auth := x.skill.Auth; auth != nil {
		if name == savedCookies {
			where = advice.Textf("It is the Cookie header of a signed-in browser, with %s. %s",
				strings.Join(auth.Cookies, ", "), advice.Remedy{Kind: advice.ImportCookies, Origin: origin})
		}
		for _, stored := range auth.Stored {
			if stored.Secret == name {
				where = advice.Textf("A signed-in browser keeps it in %s.", strings.TrimSpace(stored.Area+"Storage "+stored.Key))
			}
		}
	}
	return advice.Textf("%s", advice.Remedy{Kind: advice.SaveSecret, Origin: origin, Secret: name}).Then(where)
}

// trusts reports whether the user saved, for an origin, a secret of a kind that this skill uses.
func (x *run) trusts(origin string) bool {
	return slices.ContainsFunc(append(x.skill.Secrets(), "password", savedCookies), func(name string) bool {
		_, err := x.secret(origin, name)
		return err == nil
	})
}

// A Cookie is a cookie that was imported from a browser.
type Cookie = cookies.Cookie

// A Vault is Credentials that also know what is saved for a whole site.
type Vault interface {
	// Cookies returns the site's cookies that were imported from a browser.
	Cookies(site string) ([]Cookie, error)
	// Hidden returns the secrets to mask, even in a run that does not use them.
	Hidden(site string) []string
}

// loadImportedCookies adds a browser's cookies to the session. It leaves them out if the skill can sign in by itself,
// since they may belong to another account.
func (x *run) loadImportedCookies() error {
	vault, ok := x.Credentials.(Vault)
	if !x.needsLogin || x.canSignIn() && !x.skill.UsesSavedCookies() || !ok {
		return nil
	}
	imported, err := vault.Cookies(x.skill.Site)
	if err != nil {
		return fail(CodeLoginRequired, "%v", err)
	}
	if len(imported) > 0 {
		x.session.site, x.session.imported = x.skill.Site, newJar()
	}
	for _, cookie := range imported {
		cookie.AddTo(x.session.imported)
	}
	return nil
}

// canSignIn reports whether the vault has every secret of the sign-in. Reading them also adds them to the masker,
// since a site may repeat them even in a run that reuses a session.
func (x *run) canSignIn() bool {
	can := len(x.skill.SignIn) > 0
	for _, step := range x.skill.SignIn {
		for _, name := range step.Uses(template.Vault) {
			_, err := x.secret(step.Origin, name)
			can = can && err == nil
		}
	}
	return can
}

// loadSavedCookies reads from the vault the cookies of a session that the skill cannot start.
// They must be saved for at least one of its origins.
func (x *run) loadSavedCookies() error {
	if err := x.loadImportedCookies(); err != nil {
		return err
	}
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
		// The user may have saved only one cookie's value, without its name.
		if text = strings.TrimSpace(text); !strings.Contains(strings.TrimRight(text, "="), "=") {
			text = x.skill.Auth.Cookies[0] + "=" + text
		}
		for _, saved := range cookies.InHeader(text) {
			cookie := saved.HTTP()
			x.session.saved[origin] = append(x.session.saved[origin], cookie)
			if len(cookie.Value) >= minTokenBytes {
				x.secrets = append(x.secrets, cookie.Value)
			}
		}
	}
	if len(x.session.saved) == 0 && x.session.imported == nil {
		return absent
	}
	return nil
}

// minTokenBytes is the length from which a token is masked. A shorter one could be in an answer by chance.
const minTokenBytes = 16

// masker hides the secrets that a site could repeat to the caller.
func (x *run) masker() *mask.Masker {
	if !x.needsLogin {
		return nil
	}
	hidden := slices.Clone(x.secrets)
	if vault, ok := x.Credentials.(Vault); ok {
		hidden = append(hidden, vault.Hidden(x.skill.Site)...)
	}
	return mask.New(append(hidden, sessionTokens(x)...)...)
}

func (x *run) mask(text string) string { return x.masker().Text(text) }

// encode writes the answer as JSON, without the secrets that the site repeated in it.
func (x *run) encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	// The encoder makes the buffer larger once it is four fifths full.
	out.Grow(codec.TextBytes(value) * 4 / 3)
	// Unlike a json.Encoder, this writes straight into the buffer, and keeps no second copy of a large answer.
	err := jsonv2.MarshalWrite(&out, value, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
	hideLinkTokens(x, out.Bytes())
	return x.masker().JSON(out.Bytes()), err
}

// hideEncodedTokens masks each value that a step sends encoded with a token inside, since the site may repeat it so.
func hideEncodedTokens(x *run, step skill.Step) {
	isToken := func(ref template.Ref) bool { return ref.Scope == template.Bind && x.sources[ref.Name].token }
	for _, value := range step.EncodedValues() {
		if !slices.ContainsFunc(template.Refs(value.Value), isToken) {
			continue
		}
		if filled, err := template.Fill(value.Value, template.Plain, x.lookup(step)); err == nil {
			x.secrets = append(x.secrets, skill.Encoded(filled, value.As))
		}
	}
}
