package browser

import (
	"context"
	"fmt"
	"net/url"

	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// awayFromHome returns a launcher whose tabs send nothing to a route's home, and take none of its cookies along.
func (l *Launcher) awayFromHome(route travel.Route) *Launcher {
	away := *l
	away.admit = func(_ context.Context, request capture.Request) error {
		if address, err := url.Parse(request.URL); err == nil && route.LeadsHome(address) {
			return fmt.Errorf("the page leads back to %s", route.From)
		}
		return nil
	}
	if route.From.Origin == route.To.Origin {
		return &away
	}
	// A browser gives a host's cookies to all of its ports, and a domain's to all of its hosts.
	if away.sendsNoCookies = route.StaysOnSite(); away.sendsNoCookies || route.From.Hostname() == route.To.Hostname() {
		away.profile = ""
	}
	return &away
}
