package sensitive_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wayfare-market/wayfare/skill/sensitive"
)

func TestSecretsAreToldFromOrdinaryParametersByName(t *testing.T) {
	t.Parallel()
	for question, c := range map[string]struct {
		ask     func(string) bool
		yes, no string
	}{
		"secret": {
			sensitive.IsSecretName,
			`password passwd pass pwd passphrase passcode pin otp secret token apikey auth authorization credential credentials
			session sessionid sid csrf xsrf csrftoken xsrftoken nonce signature sig jwt cvv cvc CSRFtoken PASSword APIToken
			X-Api-Key myapi_key accessKeyId privatekey auth[key] auth[password] kennwort csrfmiddlewaretoken PHPSESSID sesskey`,
			"q key author passenger sidebar shipping design authenticity cookie_consent heslo auth[database] session[remember]",
		},
		"password": {
			sensitive.IsPasswordName,
			"password passwd pwd passphrase passcode cvv cvc newPassword Passwort contraseña パスワード",
			"pass_type heslo parola pin token",
		},
		"sign-in's password": {sensitive.MayBeSignInPassword, "password pass mdp senha hasło heslo parola şifre sandi mima", "cvv pin"},
		"token": {
			sensitive.IsTokenName,
			"token csrf xsrf csrftoken csrfmiddlewaretoken sectok nonce authorization auth secret session signature jwt",
			"id key sid pin credential_id",
		},
		"forgery word": {
			sensitive.HasForgeryWord,
			"csrf xsrf csrftoken csrfmiddlewaretoken authenticity_token _wpnonce sesskey sectok",
			"nonce token",
		},
		"forgery token": {sensitive.MayBeForgeryToken, "anticsrf X-XSRF-TOKEN __RequestVerificationToken authenticityToken", "token"},
		"cookie header": {sensitive.IsCookieHeaderName, "Cookie cookies", "q"},
		"session cookie": {
			sensitive.MayBeSessionCookie,
			"PHPSESSID connect.sid SAPISID .AspNetCore.Identity LogIn wordpress_logged_in_1 rememberme",
			"sidebar theme courses_seen",
		},
	} {
		for name := range strings.FieldsSeq(c.yes) {
			assert.True(t, c.ask(name), "%s: %s", question, name)
		}
		for name := range strings.FieldsSeq(c.no) {
			assert.False(t, c.ask(name), "%s: %s", question, name)
		}
	}
}
