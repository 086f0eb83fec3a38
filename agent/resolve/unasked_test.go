package resolve

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestOnlyAVouchedGroundLetsALoginAWriteOrAnotherHostBeBoughtUnasked(t *testing.T) {
	for _, ground := range []*api.ListedGround{nil, {Origin: "https://ground.example"}, {Vouched: true}} {
		for _, state := range []api.SkillState{api.SkillActive, api.SkillUnverified} {
			for _, need := range []string{"nothing", "login", "write", "another host"} {
				found := api.Result{Listing: api.Listing{
					Ground: ground, Health: api.Health{State: state}, Product: &api.ListedProduct{},
					NeedsLogin: need == "login", Writes: need == "write",
				}}
				unasked := state == api.SkillActive && (need == "nothing" || ground != nil && ground.Vouched)
				why := whyNotUnasked(found, need == "another host", "1.0")
				require.Equal(t, unasked, why == "", "%s, %s, %+v: %s", need, state, ground, why)
			}
		}
	}
}
