// Package ground signs in to a proving ground, and keeps its passwords and sessions from the skills that run there.
//
// A skill is never given a password. It gets a decoy, and a Guard puts the password in the decoy's place in the one
// request that the ground's Door describes. Whatever else a skill does with the decoy, it gives nothing away.
// It gets a decoy for each session token too, which becomes real again only where a session belongs.
package ground

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Login is one throwaway account.
type Login struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

// A Ground is an origin where skills may sign in and write.
type Ground struct {
	Origin string
	Door   Door
	Logins [2]Login
}

// Hide returns a text without the names and passwords of the ground's accounts.
func (g *Ground) Hide(text string) string {
	a, b := g.Logins[0], g.Logins[1]
	return mask.New(a.Username, a.Password, b.Username, b.Password).Text(text)
}

var passwordName = lazyregexp.New(`(?i)pass(word|wd|phrase)|pwd|(new|old)_?pass|^pass\d?$`)

// jsonKey finds the names in a JSON template, which need not parse as JSON.
var jsonKey = lazyregexp.New(`"([^"\\]{1,80})"\s*:`)

// CheckSkill returns the reason why s can be run on no ground, if there is one.
func CheckSkill(s *skill.Skill) error {
	isOtherSecret := func(name string) bool { return !slices.Contains([]string{"username", "password", "basic"}, name) }
	switch {
	case len(s.Origins()) > 1:
		return errors.New("it calls more than one origin")
	case s.UsesSavedCookies() || slices.ContainsFunc(s.Secrets(), isOtherSecret):
		return errors.New("it needs a saved cookie or key, and a ground has only usernames and passwords")
	case s.MovesFiles():
		return errors.New("it sends or saves a file")
	case slices.ContainsFunc(s.Requests(), func(step skill.Step) bool { return step.Receive != nil }):
		return errors.New("it opens a socket or a stream, whose messages the market cannot guard")
	}
	for _, step := range slices.Concat(s.Visit, s.Refresh, s.Steps) {
		if slices.Contains(step.Uses(template.Vault), "password") {
			return errors.New("it uses the password outside its sign-in")
		}
	}
	return nil
}

// commonNames are accounts that a product's own paths are named after, as in /admin/users.
var commonNames = []string{"admin", "administrator", "root", "user", "test", "demo", "guest"}

// HoldsAccount reports whether s has an account's name as a constant. Where each account may read the other's pages,
// such a skill would pass as both, and be right for neither a buyer nor the second account.
func (g *Ground) HoldsAccount(s *skill.Skill) bool {
	var constants []string
	for _, step := range s.Steps {
		texts, pairs := []string{step.Path}, step.Query
		if step.Body != nil {
			texts, pairs = append(texts, jsonKey().ReplaceAllString(step.Body.Text, "")), slices.Concat(pairs, step.Body.Fields)
		}
		for _, pair := range pairs {
			texts = append(texts, pair.Value)
		}
		for _, text := range texts {
			literal := template.Rewrite(text, func(template.Ref) string { return "/" })
			constants = append(constants, strings.FieldsFunc(strings.ToLower(literal), func(r rune) bool {
				return strings.ContainsRune(`/"~:=&?, `, r)
			})...)
		}
	}
	return slices.ContainsFunc(g.Logins[:], func(l Login) bool {
		name := strings.ToLower(l.Username)
		isOwn := name != "" && !slices.Contains(commonNames, name)
		return isOwn && (slices.Contains(constants, name) || slices.Contains(constants, "@"+name))
	})
}

// A RefusalError is why a skill's request was not sent. It quotes no value.
type RefusalError struct{ Reason string }

func (r *RefusalError) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return &RefusalError{fmt.Sprintf(format, args...)} }
