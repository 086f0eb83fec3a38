package ground

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
)

// maxBodyBytes bounds a request or a response, each of which is read whole to look for a secret in it.
const maxBodyBytes = 4 << 20

// A Guard is the credentials and the transport of the runs as one account. It reaches no other origin, sends the
// password to the ground's Door alone, and takes both accounts' passwords and sessions out of every response.
type Guard struct {
	ground *Ground
	next   http.RoundTripper
	// real is the account's login, and decoy is what the skill gets.
	real, decoy Login
	decoys      *mask.Masker
	keeper      *keeper
}

// Guards returns a Guard for each of the Logins.
func (g *Ground) Guards(next http.RoundTripper) (guards [2]*Guard) {
	shared := newKeeper(g)
	for i, login := range g.Logins {
		decoy := Login{login.Username, rand.Text()}
		guards[i] = &Guard{ground: g, next: next, real: login, decoy: decoy, decoys: mask.New(decoy.Password, decoy.encoded()), keeper: shared}
	}
	return guards
}

func (l Login) encoded() string {
	return base64.StdEncoding.EncodeToString([]byte(l.Username + ":" + l.Password))
}

// Secret implements replay.Credentials.
func (g *Guard) Secret(origin, name string) (value string, ok bool, _ error) {
	value, ok = map[string]string{"username": g.decoy.Username, "password": g.decoy.Password}[name]
	if !ok || !g.ground.isAt(origin) {
		return "", false, nil
	}
	return value, true, nil
}

func (g *Ground) isAt(address string) bool {
	origin, err := skill.OriginOf(address)
	return err == nil && origin == g.Origin
}

// RoundTrip implements http.RoundTripper.
func (g *Guard) RoundTrip(asked *http.Request) (*http.Response, error) {
	var body []byte
	if asked.Body != nil {
		var err error
		if body, err = readAll(asked.Body); err != nil {
			return nil, refuse("one of its requests is too large")
		}
	}
	r := asked.Clone(asked.Context())
	askForPlainText(r.Header)
	isSignIn := g.decoys.Finds(string(body))
	g.keeper.noteSent(r.URL, body)
	body, err := g.withPassword(r, body)
	if err == nil && !isSignIn {
		err = refuseLastingAccess(r, body)
	}
	if err == nil {
		body, err = g.keeper.restore(r, body, isSignIn)
	}
	if err != nil {
		return nil, err
	}
	if len(body) > 0 {
		// With no GetBody, net/http never sends the request a second time.
		r.Body, r.GetBody, r.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	} else if r.Body != nil && r.Body != http.NoBody {
		r.Body = io.NopCloser(http.NoBody)
	}
	response, err := g.next.RoundTrip(r)
	if err != nil {
		return nil, g.keeper.hideError(err)
	}
	response.Request = asked
	return g.masked(response, isSignIn)
}

// withPassword judges a request, and returns the body to send. If it is the sign-in, the password replaces the decoy.
func (g *Guard) withPassword(r *http.Request, body []byte) ([]byte, error) {
	door := g.ground.Door
	if !g.ground.isAt(r.URL.String()) {
		return nil, refuse("it leaves the ground's origin")
	}
	authorization := strings.Join(r.Header.Values("Authorization"), ",")
	usesBasic := strings.Contains(strings.ToLower(authorization), "basic ")
	if usesBasic {
		// Any other login is refused too, since wrong guesses would lock the account.
		if door.Kind != Basic || authorization != "Basic "+g.decoy.encoded() {
			return nil, refuse("it sends a login by HTTP Basic authentication that the ground does not ask for")
		}
		r.Header.Del("Authorization")
	}
	if g.decoys.Finds(fmt.Sprint(r.URL, r.Header)) {
		return nil, refuse("it sends the password in an address or a header")
	}
	if usesBasic {
		r.Header.Set("Authorization", "Basic "+g.real.encoded())
	}
	inQuery, _ := formFields(r.URL.RawQuery) // Only the names matter here, and admit refuses what is malformed.
	inBody, _, _ := bodyFields(r.Header, body)
	atDoor := r.URL.EscapedPath() == door.Post
	namesPassword := slices.ContainsFunc(slices.Concat(inQuery, inBody), func(f field) bool {
		return f.value != "" && (atDoor && r.Method == http.MethodPost && f.name == door.PasswordField || isPasswordValue(f))
	})
	holdsDecoy := g.decoys.Finds(string(body))
	switch {
	case namesPassword && !holdsDecoy:
		return nil, refuse("it sets or tries a password of its own, which could lock the market out")
	case !holdsDecoy:
		return body, nil
	}
	if err := door.admit(r, body, g.decoy); err != nil {
		return nil, err
	}
	return door.swap(r.Header, body, g.decoy.Password, g.real.Password)
}

// isPasswordValue is false for a switch that is only named after passwords, such as has_password=false.
func isPasswordValue(f field) bool {
	return passwordName().MatchString(f.name) && !slices.Contains([]string{"0", "1", "true", "false", "on", "off", "null"}, f.value)
}

func (g *Guard) masked(response *http.Response, isSignIn bool) (*http.Response, error) {
	encoding := response.Header.Get("Content-Encoding")
	if response.StatusCode == http.StatusSwitchingProtocols || encoding != "" && encoding != "identity" {
		_ = response.Body.Close()
		return nil, refuse("the ground answers it in a form that the market cannot guard")
	}
	body, err := readAll(response.Body)
	if errors.Is(err, errTooLarge) {
		return nil, refuse("one of its responses is too large")
	}
	if err != nil {
		return nil, g.keeper.hideError(err)
	}
	text, err := g.keeper.disguise(response, body, isSignIn)
	if err != nil {
		return nil, err
	}
	if len(text) != len(body) {
		response.Header.Del("Content-Length")
		response.ContentLength = int64(len(text))
	}
	response.Body, response.Trailer = io.NopCloser(strings.NewReader(text)), nil
	return response, nil
}

var errTooLarge = errors.New("the body is too large")

func readAll(body io.ReadCloser) ([]byte, error) {
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, maxBodyBytes+1))
	if len(content) > maxBodyBytes {
		return nil, errTooLarge
	}
	return content, err
}
