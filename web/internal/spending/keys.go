package spending

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

const keysPath = "/account/keys"

func (p Pages) keys(r *page.Request) (page.Answer, error) {
	found, err := p.Keys.List(r.Context(), r.Wallet())
	return page.Show("API keys", keysPage(found), err)
}

func (p Pages) createKey(r *page.Request) (page.Answer, error) {
	perCall, badPerCall := r.Dollars("per_call_cap")
	daily, badDaily := r.Dollars("daily_cap")
	if err := errors.Join(badPerCall, badDaily); err != nil {
		return page.Answer{}, err
	}
	request := api.KeyRequest{Name: r.Field("name"), PerCallCap: perCall, DailyCap: daily}
	key, err := p.Keys.Create(r.Context(), r.Wallet(), r.IdempotencyKey(), request)
	return page.Answer{Title: "Your new key", Body: newKey(key), ReplacesForm: true}, err
}

func (p Pages) revokeKey(r *page.Request) (page.Answer, error) {
	return page.Done(keysPath, "The key is revoked.", p.Keys.Revoke(r.Context(), r.Wallet(), r.Path("id")))
}
