package resolve

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func resultAt(id string, price, siteFee usdc.Amount) (found api.Result) {
	found.ID, found.Price, found.SiteFee, found.Rediscovery = id, price, siteFee, 144_000
	found.Health.State, found.Inputs = api.SkillActive, []skill.Input{{Name: "word"}}
	return found
}

func TestASkillIsAdoptedOnlyWhileItsFeesStayUnderRediscovery(t *testing.T) {
	t.Parallel()
	owned, inflated := resultAt("a", 7000, 0), resultAt("a", 600_000, 0)
	owned.Owned, inflated.Rediscovery = true, usdc.Dollar
	for _, c := range []struct {
		settings home.Settings
		found    api.Result
		adopted  bool
		reason   string
	}{
		{
			home.Settings{ExpectedUses: 67}, resultAt("a", 7000, 2000), true,
			"search $0.001 + install $0.007 + 67 × site fee $0.002 comes to $0.142, " +
				"which is under the estimated rediscovery cost of $0.144",
		},
		{
			home.Settings{ExpectedUses: 68}, resultAt("a", 7000, 2000), false,
			"comes to $0.144, which is not under the estimated rediscovery cost of $0.144",
		},
		{
			home.Settings{RediscoveryCost: new(usdc.Dollar), ExpectedUses: 68}, resultAt("a", 7000, 2000), true,
			"which is under your rediscovery cost of $1.00",
		},
		{
			home.Settings{RediscoveryCost: new(usdc.Amount(8000)), ExpectedUses: 1}, resultAt("a", 7000, 0), false,
			"comes to $0.008, which is not under your",
		},
		{home.Settings{RediscoveryCost: new(usdc.Amount(8000)), ExpectedUses: 1}, owned, true, "install $0.00 "},
		{home.Settings{ExpectedUses: 1}, inflated, false, "rediscovery cost of $0.53"},
		{home.Settings{ExpectedUses: 4}, resultAt("a", 7000, math.MaxInt64/2+1), false, "not under"},
		{home.Settings{ExpectedUses: 1}, resultAt("a", 200_000, -100_000), false, "comes to $0.201"},
	} {
		d := weighSearch(c.settings, 0, 1000).weighSkill(c.found)
		require.Equal(t, c.adopted, d.Adopted, d.Reason)
		require.Contains(t, d.Reason, c.reason)
	}
}

func TestTheBestSkillThatIsWorthHavingIsChosen(t *testing.T) {
	t.Parallel()
	results := []api.Result{resultAt("dear", 5000, 10_000), resultAt("dearer", 6000, 10_000), resultAt("fair", 9000, 0)}
	search := weighSearch(home.Settings{ExpectedUses: 20}, 0, 1000)

	best, d := search.worthHaving(results)
	require.Equal(t, results[2:], best)
	require.True(t, d.Adopted)
	_, d = search.worthHaving(results[:2])
	require.False(t, d.Adopted)
	require.Equal(t, "dear", d.Skill)
	_, d = search.worthHaving(nil)
	require.False(t, d.Adopted)
	require.Equal(t, nothingFound, d.Reason)
}

func TestAPriceThatRisesAfterTheSearchNeverBreaksTheCondition(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		price, siteFee := usdc.Amount(rapid.Int64Range(1, 20_000).Draw(t, "price")), usdc.Amount(rapid.Int64Range(0,
			10_000).Draw(t, "site fee"))
		limit := 1000 + price + 3*siteFee + usdc.Amount(rapid.Int64Range(1, 3000).Draw(t, "room"))
		search := weighSearch(home.Settings{RediscoveryCost: &limit, ExpectedUses: 3}, 0, 1000)
		most := search.weighSkill(resultAt("a", price, siteFee)).mostForInstall()
		require.GreaterOrEqual(t, most, price)
		require.LessOrEqual(t, most, price+price/10)
		require.True(t, search.weighSkill(resultAt("a", most, siteFee)).Adopted)
	})
}

func TestWastedSearchesCountAgainstTheirIntentAndSiteAndFade(t *testing.T) {
	t.Parallel()
	now, all := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), wastes{}
	all.add(wasteKeys("m", "find rope", "shop.example"), 1000, now)
	all.add(wasteKeys("m", "find lamps", "shop.example"), 1000, now)
	all.add(wasteKeys("m", "find rope", ""), 1000, now)
	require.Equal(t, usdc.Amount(2000), all.most(wasteKeys("m", "find tar", "shop.example"), now))
	require.Equal(t, usdc.Amount(1000), all.most(wasteKeys("m", " Find  ROPE", ""), now))
	require.Equal(t, usdc.Amount(250), all.most(wasteKeys("m", "find rope", ""), now.Add(2*wasteHalfLife)))
	require.Equal(t, usdc.Amount(1000), all.most(wasteKeys("m", "find rope", ""), now.Add(-time.Hour)),
		"a clock that was set back adds nothing")
	require.Zero(t, all.most(wasteKeys("m", "find tar", ""), now))
	require.Zero(t, all.most(wasteKeys("another market", "find rope", ""), now))

	for i := range maxWastes + 5 {
		all.add(wasteKeys("m", fmt.Sprint(i), ""), 10, now)
	}
	require.Len(t, all, maxWastes)
	require.Equal(t, usdc.Amount(2000), all.most(wasteKeys("m", "find tar", "shop.example"), now))
}
