package bounty_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func TestADeliveredPostIsRunOnlyIfThePageShowsItToBeASearch(t *testing.T) {
	w := newWorld(t)
	w.skill.Steps[0].Method = http.MethodPost
	w.skill.ID = identity.Derive(w.skill)
	request := api.BountyRequest{URL: w.site.URL, Intent: "Find stock", Fee: fee, Dummies: testmarket.Dummies(stock...)}
	id := w.PostBounty(w.requester, request).ID
	for _, c := range []struct {
		button string
		want   api.LeaseState
	}{{"Zap", api.LeaseFailed}, {"Search", api.LeasePassed}} {
		var posts atomic.Int64
		w.override.Store(new(func(out http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPost {
				posts.Add(1)
			}
			if r.URL.Path == "/" {
				fmt.Fprintf(out, `<html><form method="post" action="/stock"><input name="q"><button>%s</button></form>`, c.button)
			}
			return r.URL.Path == "/"
		}))
		lease := w.Deliver(w.Buyer(0), id, w.skill)
		require.Equal(t, c.want, lease.State, lease.Reason)
		require.Equal(t, c.want == api.LeasePassed, posts.Load() > 0)
	}
}
