package marketplace_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/testenv/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// asking describes a skill, and gives its request a constant.
func asking(description, name, value string) func(*skill.Skill) {
	return func(s *skill.Skill) {
		s.Description, s.Steps[0].Query = description, append(s.Steps[0].Query, skill.Pair{Name: name, Value: value})
	}
}

func TestTasksThatDifferInAConstantAreListedApartAndCopiesAreNot(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, upmast := offer(m, site.skill("/goods", asking("Find Upmast goods", "by", "Upmast")))
	for _, other := range []*skill.Skill{site.skill("/goods", asking("Find Tarwick goods", "by", "Tarwick")), site.skill("/goods")} {
		requireListed(t, m.Publish(publisher, other, ropeProbe), other.ID, 1)
	}
	require.Equal(t, "Upmast", sourceOf(t, publisher, upmast.Skill).Steps[0].Query[1].Value)

	for _, change := range []func(*skill.Skill){
		asking("Find fresh goods", "junk", "fresh"), asking("Find the best goods", "n", "9"), asking("Find goods", "by", "Up"),
	} {
		_, copied := offer(m, site.skill("/goods", change))
		require.Equal(t, api.SubmissionRejected, copied.State, copied.Listing)
	}
}

func TestAWritesIDNeverComesToMeanAnotherWrite(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	create := func(description, private string) *skill.Skill {
		return site.skill("/lists", asking(description, "private", private), func(s *skill.Skill) { s.Steps[0].Method = http.MethodPut })
	}
	asked := api.PublishRequest{Unverified: true}
	publisher, private := offer(m, create("Create a private list", "true"), asked)
	public := create("Create a public list", "false")

	replacing := api.PublishRequest{Unverified: true, Replaces: private.Skill}
	requireRejected(t, m.Review(publisher, m.Submit(publisher, public, replacing)), "an id keeps its meaning")
	requireListed(t, m.Review(publisher, m.Submit(publisher, public, asked)), public.ID, 1)
	require.Equal(t, "true", sourceOf(t, publisher, private.Skill).Steps[0].Query[1].Value)

	_, copied := offer(m, create("Create a private list", "yes"), asked)
	requireRejected(t, copied, "only its publisher")
}

func TestASkillIsListedUnderItsDerivedIDWhateverItCallsItself(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	borrowed := site.skill("/goods")
	borrowed.ID = "bank-example-0000000000000000"
	_, listed := offer(m, borrowed)
	requireListed(t, listed, borrowed.DerivedID(), 1)
}

func asPut(s *skill.Skill) { s.Steps[0].Method = http.MethodPut }
