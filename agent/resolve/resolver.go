// Package resolve gets an intent done by the cheapest path: an installed skill, one from the market, a bounty,
// or the browser. It also repairs a skill that turns out to be broken.
//
// Only a skill that surely fits is bought or run unasked, and the market is used only while its fees stay under
// the cost of doing without it. Whatever goes wrong at a market is a note, and the call goes on.
package resolve

import (
	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/agent/teach"
)

// Logins says where the user signs in.
type Logins interface {
	HasLoginAt(url string) bool
}

// Parts are what a Resolver works with.
type Parts struct {
	Home      *home.Home
	Library   *library.Library
	Runner    *run.Runner
	Markets   *markets.Gateway
	Buyer     *buy.Buyer
	Requester *commission.Requester
	Browser   *browser.Launcher
	Teacher   *teach.Teacher
	Sessions  *teach.Pages
	Publisher teach.Sharer
	Savings   *savings.Tally
	Logins    Logins
}

// A Resolver finds the skill for an intent. It is safe for concurrent use.
type Resolver struct{ parts Parts }

// New returns a Resolver.
func New(parts Parts) *Resolver { return &Resolver{parts} }
