package purse

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// AllowedOrigins returns, for each origin that the user has allowed, the most that one request may cost.
func (p *Purse) AllowedOrigins() (map[string]usdc.Amount, error) {
	allowed := map[string]usdc.Amount{}
	err := home.ReadJSON(p.path("origins.json"), &allowed)
	if err == nil && allowed == nil {
		err = errors.New("it holds no origins")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", p.path("origins.json"), err)
	}
	return allowed, nil
}

// AllowOrigin lets the origin of rawURL charge up to most for a request, to
// any wallet and whatever a market lists. Zero takes that back.
func (p *Purse) AllowOrigin(rawURL string, most usdc.Amount) error {
	origin, err := skill.OriginOf(rawURL)
	if err != nil {
		return err
	}
	return p.home.Locked("wallet", func() error {
		allowed, err := p.AllowedOrigins()
		if err != nil {
			return err
		}
		if allowed[origin] = most; most <= 0 {
			delete(allowed, origin)
		}
		data, err := json.MarshalIndent(allowed, "", "  ")
		if err != nil {
			return err
		}
		return home.WritePrivate(p.path("origins.json"), data)
	})
}
