package spending

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

const keysPath = "/account/keys"

func keys(v *page.Visit) (page.Answer, error) {
	found, err := v.Checkout.Keys(v.Context(), v.Wallet())
	return page.Show("API keys", keysPage(found), err)
}

func createKey(v *page.Visit) (page.Answer, error) {
	perCall, badPerCall := v.Dollars("per_call_cap")
	daily, badDaily := v.Dollars("daily_cap")
	if err := errors.Join(badPerCall, badDaily); err != nil {
		return page.Answer{}, err
	}
	signer := checkout.Signer{Wallet: v.Wallet(), RequestID: v.Once()}
	key, err := v.Checkout.CreateKey(v.Context(), signer, api.KeyRequest{Name: v.Field("name"), PerCallCap: perCall, DailyCap: daily})
	return page.Answer{Title: "Your new key", Body: newKey(key), ReplacesForm: true}, err
}

func revokeKey(v *page.Visit) (page.Answer, error) {
	return page.Done(keysPath, "The key is revoked.", v.Checkout.RevokeKey(v.Context(), v.Wallet(), v.Path("id")))
}
