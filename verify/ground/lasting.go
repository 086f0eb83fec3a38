package ground

import (
	"net/http"
	"path"
	"slices"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	// publicKey begins a key for SSH, PGP or a client certificate.
	publicKey = lazyregexp.New(`(ssh-(rsa|dss|ed25519)|ecdsa-sha2-nistp\d+)(@openssh\.com)?\s+AAAA|` +
		`---- ?BEGIN [A-Z0-9 ]*(PUBLIC KEY|CERTIFICATE)`)
	// credentialsPath is where products keep an account's other ways in. /token alone is where a session is renewed.
	credentialsPath = lazyregexp.New(`(?i)/(tokens|(api|access|auth|personal[-_]access)[-_]?tokens?|` +
		`(api|ssh|gpg|deploy|access)[-_]?keys?|app(lication)?[-_]passwords?|webauthn|passkeys?|two[-_]?factor|` +
		`(settings|profile|user|account)/(keys|applications|security|emails?))([/.;]|$)`)
)

// refuseLastingAccess refuses a request that plainly gives an account another way in, which would outlive the run.
func refuseLastingAccess(r *http.Request, body []byte) error {
	inQuery, _ := formFields(r.URL.RawQuery) // The pairs that parse are still given.
	inBody, _, _ := bodyFields(r.Header, body)
	holdsKey := func(f field) bool { return publicKey().MatchString(f.value) }
	if publicKey().Match(body) || slices.ContainsFunc(slices.Concat(inQuery, inBody), holdsKey) {
		return refuse("it sends a public key, which could let somebody in after the run")
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead && credentialsPath().MatchString(path.Clean(r.URL.Path)) {
		return refuse("it changes the account's tokens, keys or addresses, which could let somebody in after the run")
	}
	return nil
}
