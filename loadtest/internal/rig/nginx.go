package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/provision"
)

const shippedNginx = "deploy/nginx.conf"

// nginx runs as a single process, so that it keeps our user and ends on one signal. When started by root, it still
// needs the name of a user that exists.
const nginxMain = `daemon off; master_process off; user root root; pid nginx.pid; error_log stderr crit;
events { worker_connections 4096; }
http { client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
%s}`

// startNginx runs the configuration that Wayfare ships, with the rig's addresses in it.
// A replica that starts again has a new address, which nginx does not learn.
func (r *Rig) startNginx(ctx context.Context, address string) error {
	prefix, noNginx := provision.Conda(ctx, os.Stderr, "nginx", "nginx>=1.28")
	root, noSource := sourceRoot(ctx)
	if err := errors.Join(noNginx, noSource); err != nil {
		return err
	}
	var servers []string
	for _, replica := range r.Replicas {
		servers = append(servers, "server "+*replica.address.Load())
	}
	const options = " max_fails=1 fail_timeout=2s;"
	texts, err := Apply(root, []Patch{
		{shippedNginx, "server api:8402 resolve" + options, strings.Join(servers, options) + options},
		{shippedNginx, "resolver 127.0.0.11 valid=5s;", ""},
		{shippedNginx, "listen 8402;", "listen " + address + ";"},
	})
	if err != nil {
		return err
	}
	dir := r.path("nginx")
	if err := errors.Join(os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "nginx.conf"),
			fmt.Appendf(nil, nginxMain, texts[filepath.Join(root, shippedNginx)]), 0o600)); err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(prefix, "sbin", "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = os.Stderr
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	r.stops = append(r.stops, process.Stop)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !ready(ctx, address) {
		select {
		case <-process.Done():
			return fmt.Errorf("nginx ended as it started: %w", process.Wait())
		default:
		}
		if err := pause.For(ctx, startPoll); err != nil {
			return fmt.Errorf("wait for nginx: %w", err)
		}
	}
	return nil
}

func ready(ctx context.Context, address string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
