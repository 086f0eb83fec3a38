package ground

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
)

const (
	// maxTokens bounds the tokens of one review or check, and likewise its cookies.
	maxTokens     = 5000
	minDecoyBytes = 24
)

var (
	// signedToken is a JWT, or a cookie of that shape. Its claims are useless without the signature that follows them.
	signedToken = lazyregexp.New(`(eyJ[\w-]{5,}\.[\w-]+\.)([\w-]{20,})`)
	// secretPart is enough of a token to be its secret, as the hash is in HASH/project/user.
	secretPart = lazyregexp.New(`[A-Za-z0-9]{20,}`)
)

// A token is a value with which anybody could act as an account.
type token struct {
	// head is the claims of a signed token, which a skill may read. real is then the signature.
	head, real, decoy string
	// isForScripts is false for a cookie that only a browser itself sends back.
	isForScripts bool
	// mayBeCopied marks a cookie that a page's script may copy into a form, to show that it is no forgery.
	mayBeCopied bool
	// names are those under which the ground gave it, and inputs those of the ground's form fields that held it.
	names, inputs []string
}

// A keeper holds the real tokens of both accounts, and gives skills a decoy for each. It is shared, since one account's
// page may show the other's session.
type keeper struct {
	ground    *Ground
	passwords *mask.Masker

	mu     sync.Mutex
	tokens map[string]*token
	// masker hides the passwords and the tokens. It is nil if a token has been added since it was made.
	masker *mask.Masker
	// cookies has each cookie that the ground set, under the NAME=VALUE that the skill was given.
	cookies map[string]string
	// ownCookies are the names of cookies that a skill has made up.
	ownCookies map[string]bool
	// sent is what skills have sent. A value that the ground merely repeats from there is no secret.
	sent strings.Builder
}

func newKeeper(g *Ground) *keeper {
	a, b := g.Logins[0], g.Logins[1]
	return &keeper{
		ground: g, passwords: mask.New(a.Password, b.Password, a.encoded(), b.encoded()),
		tokens: map[string]*token{}, cookies: map[string]string{}, ownCookies: map[string]bool{},
	}
}

// keep returns the token of a value, or nil if skills know the value already.
func (k *keeper) keep(value string) *token {
	head, value := splitSigned(value)
	if t := k.tokens[value]; t != nil {
		return t
	}
	isName := slices.ContainsFunc(k.ground.Logins[:], func(l Login) bool { return l.Username == value })
	if isName || strings.Contains(k.sent.String(), value) {
		return nil
	}
	k.tokens[value], k.masker = &token{head: head, real: value, decoy: decoyFor(value)}, nil
	return k.tokens[value]
}

// splitSigned returns a value that is no signed token as the secret.
func splitSigned(value string) (claims, secret string) {
	if parts := signedToken().FindStringSubmatch(value); parts != nil && parts[0] == value {
		return parts[1], parts[2]
	}
	return "", value
}

// decoyFor keeps the length and the case of a token, by which a skill's pattern may pick it out of a page.
func decoyFor(value string) string {
	size := max(len(value), minDecoyBytes)
	random := make([]byte, size)
	_, _ = rand.Read(random) // It never fails.
	decoy := hex.EncodeToString(random)[:size]
	if value == strings.ToUpper(value) {
		return strings.ToUpper(decoy)
	}
	return decoy
}

func (k *keeper) hide(text string) string { return k.secrets().Text(text) }

func (k *keeper) hideError(err error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.secrets().Error(err)
}

func (k *keeper) secrets() *mask.Masker {
	if k.masker == nil {
		decoys := map[string]string{}
		for _, t := range k.tokens {
			for _, part := range secretPart().FindAllString(unescaped(t.real), -1) {
				// What begins so is JSON in base64, which many tokens share.
				if !strings.HasPrefix(part, "eyJ") {
					decoys[part] = t.decoy
				}
			}
		}
		for _, t := range k.tokens {
			decoys[t.real] = t.decoy
		}
		k.masker = mask.Join(k.passwords, mask.Replacing(decoys))
	}
	return k.masker
}

func unescaped(value string) string { return cookies.Plain(&http.Cookie{Value: value}) } //nolint:gosec // It is not sent.

// disguise keeps the tokens that a response gives. It returns the body with decoys in their places and no password, and
// does the same to the header.
func (k *keeper) disguise(response *http.Response, body []byte, isSignIn bool) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.findTokens(response.Header, body, isSignIn)
	if isSignIn && !isText(response.Header, body) {
		return "", refuse("the ground answers its sign-in in a form that the market cannot guard")
	}
	if max(len(k.tokens), len(k.cookies)) > maxTokens {
		return "", refuse("the ground has given it more than %d tokens or cookies", maxTokens)
	}
	for name, values := range response.Header {
		for i, value := range values {
			if name == "Set-Cookie" {
				values[i] = k.disguiseCookie(value)
			} else {
				values[i] = k.hide(value)
			}
		}
	}
	return k.hide(string(body)), nil
}

func (k *keeper) disguiseCookie(line string) string {
	set, ok := cookies.ParseSet(line)
	if !ok {
		return ""
	}
	shown := *set
	shown.Value = k.hide(set.Value)
	k.cookies[shown.Name+"="+shown.Value] = cookies.Pair(set)
	_, attributes, _ := strings.Cut(line, ";")
	return cookies.Pair(&shown) + ";" + k.hide(attributes)
}

func (k *keeper) noteSent(address *url.URL, body []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if text := address.RequestURI() + "\n" + string(body) + "\n"; k.sent.Len()+len(text) <= maxBodyBytes {
		k.sent.WriteString(text + unescaped(text))
	}
}
