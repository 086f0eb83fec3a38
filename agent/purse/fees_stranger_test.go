package purse_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const strangersFee = usdc.Amount(500)

// behindStranger gives the skill "hours" a first step at another owner's site, which charges for itself.
func (s *ownedSite) behindStranger() *ownedSite {
	other := &ownedSite{Market: s.Market, t: s.t, agent: s.agent, owner: s.Buyer(0)}
	other.status.Store(http.StatusOK)
	other.origin = s.serve(http.HandlerFunc(func(w http.ResponseWriter,
		r *http.Request) {
		(*other.front.Load()).ServeHTTP(w, r)
	}))
	other.enforce(other.owner, strangersFee)
	require.NoError(s.t, s.agent.Purse.AllowOrigin(other.origin, strangersFee))

	entry, err := s.agent.Library.Get("hours")
	require.NoError(s.t, err)
	changed := *entry.Skill
	changed.Steps = append([]skill.Step{{Method: http.MethodGet, Origin: other.origin, Path: "/toll"}}, changed.Steps...)
	require.NoError(s.t, s.agent.Library.Install(&changed, entry.Source))
	return other
}

func TestAnotherOwners402ThatAnEarlierPaymentAnswersDoesNotSettleTheSitesFee(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	other := s.behindStranger()
	other.status.Store(http.StatusForbidden)
	require.Equal(t, replay.Failed, s.run("hours").Status)

	other.status.Store(http.StatusOK)
	s.requireRun("hours", siteFee, 0)
	require.Equal(t, siteFee, s.InBook(accounts.Earnings.Of(s.owner.Address)))
	require.Equal(t, strangersFee, s.OnChain(other.owner.Address))
}

func TestPayingAnotherOwners402DoesNotSettleTheSitesFee(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	other := s.behindStranger()
	result := s.run("hours")
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, strangersFee, s.OnChain(other.owner.Address))
	require.Equal(t, siteFee, s.InBook(accounts.Earnings.Of(s.owner.Address)),
		"the site's owner is paid too; the run reports %+v", result.SiteFee)
	require.Equal(t, strangersFee+siteFee, result.SiteFee.Paid, "the run reports both")
}

func TestAnotherOwners402AndTheSitesFeeShareTheCapOnACall(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	other := s.behindStranger()
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall = strangersFee + siteFee - 1 })
	require.Contains(t, s.run("hours").Reason, "one call may cost")
	require.Zero(t, s.OnChain(other.owner.Address))
}

func TestA402ThatPaysTheOwnerAtAnotherOriginSettlesTheSitesFee(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.behindStranger().enforce(s.owner, strangersFee)
	s.requireRun("hours", strangersFee, 0)
	s.requireIncome(0, strangersFee)
}
