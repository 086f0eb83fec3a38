package decode

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// The types in this file are the parts of an Example and a Call that package classify fills in.

// A Teaching is what the teacher said about a recording.
type Teaching struct {
	Intent    string
	Judged    effects.Intent
	Statement skill.Statement
}

// AsksToWrite says how surely the teacher means the task to change something. It is zero if nothing says so.
func (t Teaching) AsksToWrite() skill.Weight {
	switch weight := t.Judged.Against.Weight; {
	case t.Statement.Says == skill.SaysWrite:
		return skill.Proof
	case t.Statement.Says == skill.SaysRead && (t.Statement.ByPerson || weight < skill.Proof):
		return 0
	default:
		return weight
	}
}

// SaysItReads reports whether a request with this effect counts as a read because the teacher said that the task reads.
func (t Teaching) SaysItReads(effect effects.Effect) bool {
	return t.Statement.Says == skill.SaysRead && (t.Statement.ByPerson || effect == effects.Unproven && t.AsksToWrite() == 0)
}

// A CallEffect is what a recording shows of whether a call changed something.
type CallEffect struct {
	// Referer is the address of the page that made the call.
	Referer string
	// Own is the verdict on the call if the teacher's statement is left out. Recorded is the evidence for it that only
	// the recording has, and that a skill's request would not show.
	Own      effects.Effect
	Recorded []skill.Finding
	// Held says that the call must be treated as a write, even after the teacher's statement is counted.
	Held bool
	// Chosen says that the user sent the call with a control whose label asks for a write.
	Chosen bool
	Cause  Cause
	// CookiesUnknown says that the recorder may have left the call's cookies out.
	CookiesUnknown bool
}

// ReadsByItself reports whether the call would count as a read even if the teacher had not said so.
func (c *Call) ReadsByItself() bool { return !c.Writes && c.Effect.Own == effects.Reads }

// SignsIn reports whether a call is part of a sign-in that comes before this series.
func (t Series) SignsIn(c *Call) bool {
	l := c.Example.Login
	return l != nil && c.Index <= l.Call.Index && l.Call.Index < t[0].Index
}

// A SignIn is a request that exchanged values of the user's for a session, whatever its fields are called.
type SignIn struct {
	Call *Call
	// Earlier are the requests before it that sent credentials too, on a site that asks on several pages.
	Earlier     []*Call
	Credentials []Credential
	// HasPasswordField is set if a field is known to be for a password. Otherwise the roles are a guess.
	HasPasswordField bool
}

// A Credential is one value of a sign-in, and its name in the vault.
type Credential struct {
	SentValue
	Name string
}

// HasPassword reports whether one of the credentials is the vault's password.
func (l *SignIn) HasPassword() bool {
	return slices.ContainsFunc(l.Credentials, func(c Credential) bool { return c.Name == "password" })
}

// Calls returns the requests that sent credentials, in order.
func (l *SignIn) Calls() []*Call { return append(slices.Clone(l.Earlier), l.Call) }

// A SentValue is a value in a query or a body. It may lie inside JSON or GraphQL that fills a slot.
type SentValue struct {
	Call         *Call
	SlotKey      string
	Field, Value string
}
