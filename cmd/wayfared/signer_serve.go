package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/x402/solana"
)

type signerServeFlags struct {
	listen, certFile, keyFile, publicURL string
	rpc                                  *secretURL
}

func signerServeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Sign for the market's workers, within the signer's limits"}
	f, flags := &signerServeFlags{}, cmd.Flags()
	f.rpc = addSecretURL(cmd, "rpc-url", "the `URL` of a Solana RPC that keeps history")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8403", "an `address`, or unix:PATH; any but loopback needs TLS")
	flags.StringVar(&f.certFile, "tls-cert-file", "", "the `file` of the signer's certificate")
	flags.StringVar(&f.keyFile, "tls-key-file", "", "the `file` of that certificate's key")
	flags.StringVar(&f.publicURL, "public-url", "", "the market's new `URL`, if it has moved")
	return onSignerFolder(cmd, func(ctx context.Context, folder signerd.Folder) error {
		logger := slog.New(slog.NewJSONHandler(a.stderr, nil))
		service, err := f.open(ctx, folder, logger)
		if err != nil {
			return err
		}
		defer service.Close()
		listener, url, err := f.openListener(ctx)
		if err != nil {
			return err
		}
		defer listener.Close()
		listeners, localURL := []net.Listener{listener}, url
		if f.certFile != "" {
			// Commands on this machine have the folder, but not the name and the authority that the certificate needs.
			local, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			listeners, localURL = append(listeners, local), "http://"+local.Addr().String()
		}
		logger.InfoContext(ctx, "signing", "url", url, "identity", service.Identity())
		return service.Serve(ctx, localURL, listeners...)
	})
}

func (f *signerServeFlags) open(ctx context.Context, folder signerd.Folder, logger *slog.Logger) (*signerd.Service, error) {
	state, noState := folder.State()
	rpcURL, noRPC := f.rpc.read()
	market, badURL := state.Statement.Market, error(nil)
	if f.publicURL != "" {
		market, badURL = parsePublicURL(f.publicURL)
	}
	if err := errors.Join(noState, noRPC, badURL, f.checkListen()); err != nil {
		return nil, err
	}
	config := signerd.Config{Folder: folder, Now: time.Now, Logger: logger}
	for id := range state.Statement.Treasuries {
		network, err := solana.Dial(ctx, rpcURL, id)
		if err != nil {
			return nil, err
		}
		config.Networks = append(config.Networks, network)
	}
	service, err := signerd.Open(config)
	if err != nil {
		return nil, err
	}
	if err := service.SetMarket(market); err != nil {
		service.Close()
		return nil, err
	}
	return service, nil
}

func (f *signerServeFlags) checkListen() error {
	isSocket := strings.HasPrefix(f.listen, "unix:")
	switch {
	case (f.certFile == "") != (f.keyFile == ""):
		return errors.New("--tls-cert-file and --tls-key-file go together")
	case isSocket && f.certFile != "":
		return errors.New("a Unix socket takes no TLS")
	case !isSocket && f.certFile == "" && !netguard.IsLoopbackURL("http://"+f.listen):
		return errors.New("--listen beyond loopback needs --tls-cert-file and --tls-key-file, or anybody could read the token")
	}
	return nil
}

// openListener also returns the URL at which workers reach the listener.
func (f *signerServeFlags) openListener(ctx context.Context) (net.Listener, string, error) {
	if socket, isSocket := strings.CutPrefix(f.listen, "unix:"); isSocket {
		return listenOnSocket(ctx, socket)
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS13}
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return nil, "", fmt.Errorf("read the certificate: %w", err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return nil, "", fmt.Errorf("%w: choose another address with --listen", err)
	}
	if f.certFile == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	return tls.NewListener(listener, secure), "https://" + listener.Addr().String(), nil
}

func listenOnSocket(ctx context.Context, path string) (net.Listener, string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, "", err
	}
	// A signer that was killed left its socket behind. One that answers is another program's, and stays.
	if found, err := os.Lstat(path); err == nil && found.Mode()&fs.ModeSocket != 0 {
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", path); err == nil {
			_ = conn.Close()
		} else {
			_ = os.Remove(path) // If it is still there, listening fails.
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, "", fmt.Errorf("%w: choose another address with --listen", err)
	}
	// Workers run as another user, in the signer's group. They still need the token.
	if err := os.Chmod(path, 0o660); err != nil { //nolint:gosec // See above.
		return nil, "", errors.Join(err, listener.Close())
	}
	return listener, "unix:" + path, nil
}
