package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/wayfare-market/wayfare/internal/netguard"
)

func (g doctor) checkProxy(ctx context.Context) finding {
	names := netguard.ProxyVariables()
	if len(names) == 0 {
		return finding{
			State: unused, Detail: "there is none, so sites are reached directly",
			Fix: "To use one, set HTTPS_PROXY and HTTP_PROXY. ALL_PROXY is not read.",
		}
	}
	ctx, cancel := context.WithTimeout(ctx, networkCheckTimeout)
	defer cancel()
	var details []string
	for _, name := range names {
		address, err := g.reachProxy(ctx, os.Getenv(name))
		if err != nil {
			return brokenBy(fmt.Errorf("%s: %w", name, err),
				"Set "+name+" to a proxy that is running, as http://host:port, or unset it.")
		}
		details = append(details, name+" answers at "+address)
	}
	if err := g.reachBoughtSite(ctx); err != nil {
		return brokenBy(fmt.Errorf("a bought skill cannot reach its site: %w", err),
			"Have the proxy open tunnels to public addresses, or put the site in NO_PROXY or the setting private_origins.")
	}
	return finding{State: working, Detail: strings.Join(details, "; ")}
}

// reachProxy never quotes the value, which may hold a password.
func (g doctor) reachProxy(ctx context.Context, value string) (address string, _ error) {
	via, err := (&httpproxy.Config{HTTPSProxy: value}).ProxyFunc()(&url.URL{Scheme: "https", Host: "site.example"})
	// A malformed URL is read as a host with a path, such as "http:" and "//user:pass".
	if err != nil || via == nil || strings.Trim(via.Path, "/") != "" {
		return "", errors.New("it is not a proxy's address")
	}
	if address, err = netguard.ProxyAddress(via); err != nil {
		return "", err
	}
	conn, err := g.network.Dial(ctx, "tcp", address)
	if err != nil {
		return "", fmt.Errorf("nothing answers at %s", address)
	}
	return address, conn.Close()
}

// reachBoughtSite opens a tunnel as the first bought skill that goes through the proxy would, and sends nothing in it.
func (g doctor) reachBoughtSite(ctx context.Context) error {
	// The home's own check reports what cannot be read.
	entries, _ := g.library.All()
	settings, _ := g.home.Settings()
	for _, entry := range entries {
		if entry.Source.GuardedBy() == "" || len(entry.Skill.Steps) == 0 {
			continue
		}
		origin := entry.Skill.Steps[0].Origin
		site, err := url.Parse(origin)
		if err != nil || slices.Contains(settings.PrivateOrigins, origin) {
			continue
		}
		if via, _ := g.network.ProxyFor(site); via == nil {
			continue
		}
		port := cmp.Or(site.Port(), map[string]string{"http": "80", "https": "443"}[site.Scheme])
		conn, err := netguard.Guard{Network: g.network}.Dial(ctx, site.Scheme, net.JoinHostPort(site.Hostname(), port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return nil
}
