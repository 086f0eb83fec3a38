package syskey

import (
	"slices"
	"strings"

	"github.com/zalando/go-keyring"
	secretservice "github.com/zalando/go-keyring/secret_service"
)

// BrowserStores lists the stores, with the one that the browser chooses on this desktop first.
func BrowserStores() []BrowserStore {
	stores := []BrowserStore{{"the Secret Service", secretServicePassword}, {"KWallet", kwalletPassword}}
	if onKDE() {
		slices.Reverse(stores)
	}
	return stores
}

// secretServicePassword searches by the browser's own attribute, which keyring.Get cannot.
func secretServicePassword(browser string) (string, error) {
	service, err := secretservice.NewSecretService()
	if err != nil {
		return "", err
	}
	collection := service.GetLoginCollection()
	if err := service.Unlock(collection.Path()); err != nil {
		return "", err
	}
	items, err := service.SearchItems(collection, map[string]string{"application": strings.ToLower(browser)})
	if err != nil {
		return "", err
	}
	if len(items) == 0 {
		return "", keyring.ErrNotFound
	}
	session, err := service.OpenSession()
	if err != nil {
		return "", err
	}
	defer func() { _ = service.Close(session) }()
	secret, err := service.GetSecret(items[0], session.Path())
	if err != nil {
		return "", err
	}
	return string(secret.Value), nil
}
