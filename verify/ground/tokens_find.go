package ground

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
)

// minTokenBytes tells a token from a setting or a number, where nothing else shows it to be a session.
const minTokenBytes = 16

var (
	// tokenName names a cookie, a header or a field that is meant for a token.
	tokenName = lazyregexp.New(`(?i)(token|sess(ion)?|auth(orization)?|jwt|sid|secret|api[-_]?key)[-_]?(id|key)?$`)
	// forgeryName names a token against forgery, which signs nobody in.
	forgeryName = lazyregexp.New(`(?i)[cx]srf|forgery|form[-_]?(token|key)|authenticity|verification[-_]?token|nonce`)
	// placeName names what tells where to go on: a return address, or the next page of a list.
	placeName = lazyregexp.New(`(?i)redirect|return|referr?er|^next$|(page|next|prev(ious)?|continuation|sync)[-_]?token$`)
	// recordName names what a sign-in's answer says of the account itself.
	recordName = lazyregexp.New(`(?i:(^|[._-])(uu|gu)?id|name|mail|url|slug)$|[a-z]I[dD]$`)

	// wordsAndNumbers is a setting, a date or a path, which no random value resembles.
	wordsAndNumbers = lazyregexp.New(`^(([A-Z]?[a-z]{1,15}|[A-Z]{1,4})?\d{0,4}([^A-Za-z0-9]|$))*$|^\d{4}-\d\d-\d\dT[\d:.+Z-]+$`)
	// loneValue is one word that is no address, after any scheme such as Bearer.
	loneValue = lazyregexp.New(`^\s*(?:(?i:bearer|token|jwt) )?([^\s<>"@]+)\s*$`)
	// assignment is name=value in an address, or a name with a quoted value in markup, a script or a call.
	assignment = lazyregexp.New(`([\w-]+)(?:["']?\s*[:=]\s*["']|["']\s*,\s*["']|=)([\w.~+/=%:|-]{16,})`)
	// shownMember is a member of JSON that a page shows as its text, as a browsable API does.
	shownMember = lazyregexp.New(`"([\w-]+)"\s*:\s*"([^"\s]{16,})"`)
)

// findTokens keeps every cookie that may be a session, every signed token, and what has a token's name. Of the answer to
// a sign-in it keeps every random value, apart from the account's own ids.
func (k *keeper) findTokens(header http.Header, body []byte, isSignIn bool) {
	for _, cookie := range cookies.SetBy(header) {
		k.findInCookie(cookie)
	}
	for name, values := range header {
		if name != "Set-Cookie" {
			for _, value := range values {
				k.findInField(field{name, value}, false)
				k.findInText(value)
			}
		}
	}
	fields, notJSON := jsonFields(body)
	if notJSON != nil {
		fields = k.findInDocument(header, body, isSignIn)
	}
	if to, err := url.Parse(header.Get("Location")); err == nil {
		inAddress, _ := formFields(to.RawQuery + "&" + to.EscapedFragment()) // The pairs that parse are still given.
		fields = append(fields, inAddress...)
	}
	for _, f := range fields {
		k.findInField(f, isSignIn)
		k.findInText(f.value)
	}
}

// findInDocument reads a body that is not JSON, and returns its fields. The skill may have chosen its format.
func (k *keeper) findInDocument(header http.Header, body []byte, isSignIn bool) []field {
	fields := append(k.findInMarkup(body), field{"", string(body)})
	// A page's other random values are ids and hashes that skills need, unless it stands for a sign-in's JSON.
	if isPage(header, body) && (!isSignIn || k.ground.Door.Kind != JSON) {
		return fields
	}
	if leaves, err := xmlFields(body); err == nil {
		return append(fields, leaves...)
	}
	return append(fields, wordFields(string(body), header.Get("Location"))...)
}

func (k *keeper) findInText(text string) {
	for _, signed := range signedToken().FindAllString(text, -1) {
		k.keep(signed).giveAs("")
	}
	for _, found := range assignment().FindAllStringSubmatch(withoutEscapes(text), -1) {
		k.findInField(field{found[1], found[2]}, false)
	}
}

func (k *keeper) findInCookie(cookie *http.Cookie) {
	if signsNobodyIn(cookie.Name) {
		return
	}
	plain, isNamed := cookies.Plain(cookie), k.isTokenName(cookie.Name)
	// A script picks its token out of a cookie that holds JSON, so the JSON must stay.
	if members, err := jsonFields([]byte(plain)); err == nil && !cookie.HttpOnly && strings.HasPrefix(plain, "{") {
		for _, f := range members {
			k.findInField(f, isNamed)
		}
		return
	}
	isRandom := !wordsAndNumbers().MatchString(plain) && (cookie.HttpOnly || len(plain) >= minTokenBytes)
	if len(plain) < mask.Distinct || !isNamed && !isRandom {
		return
	}
	if t := k.keep(cookie.Value); t != nil && !cookie.HttpOnly {
		t.giveAs(cookie.Name)
		t.mayBeCopied = !isNamed
	}
}

// findInField returns the token of a field, if it holds one. With anyName, its name need not be a token's.
func (k *keeper) findInField(f field, anyName bool) *token {
	isSuspect := k.isTokenName(f.name) || anyName && !recordName().MatchString(f.name)
	if !isSuspect || signsNobodyIn(f.name) {
		return nil
	}
	lone := loneValue().FindStringSubmatch(f.value)
	if lone == nil || len(lone[1]) < minTokenBytes || strings.Contains(lone[1], "://") || wordsAndNumbers().MatchString(lone[1]) {
		return nil
	}
	t := k.keep(lone[1])
	t.giveAs(f.name[strings.LastIndex(f.name, ".")+1:])
	return t
}

// findInMarkup keeps the tokens of a page's metas and inputs, and returns the fields of any JSON that it shows.
func (k *keeper) findInMarkup(body []byte) (shown []field) {
	page, err := goquery.NewDocumentFromReader(bytes.NewReader(body))
	if err != nil {
		return nil
	}
	for _, meta := range page.Find("meta[name][content]").EachIter() {
		k.findInField(field{meta.AttrOr("name", ""), meta.AttrOr("content", "")}, false)
	}
	for _, input := range page.Find("input[name][value]").EachIter() {
		f := field{input.AttrOr("name", ""), input.AttrOr("value", "")}
		t := k.findInField(f, false)
		if forgeryName().MatchString(f.name) {
			_, secret := splitSigned(f.value)
			t = k.tokens[secret]
		}
		if t != nil && !slices.Contains(t.inputs, f.name) {
			t.inputs = append(t.inputs, f.name)
		}
	}
	page.Find("script, style").Remove()
	for _, member := range shownMember().FindAllStringSubmatch(page.Text(), -1) {
		shown = append(shown, field{member[1], withoutEscapes(member[2])})
	}
	return shown
}

func (k *keeper) isTokenName(name string) bool {
	return tokenName().MatchString(name) || k.ground.Door.carriesSession(name)
}

func signsNobodyIn(name string) bool {
	return forgeryName().MatchString(name) || placeName().MatchString(name)
}

// giveAs notes that a page's script could read the token, under a name if it has one. t may be nil.
func (t *token) giveAs(name string) {
	if t == nil {
		return
	}
	if t.isForScripts = true; name != "" && !slices.Contains(t.names, bare(name)) {
		t.names = append(t.names, bare(name))
	}
}

// bare spells authToken, auth_token and X-Auth-Token alike.
func bare(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.TrimPrefix(strings.ToLower(name), "x-"))
}
