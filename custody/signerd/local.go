package signerd

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Local is a signer inside the process that calls it, as in a sandbox or a test. It is called over loopback like
// any other, but keeps nothing from whoever controls that process.
type Local struct {
	*Service
	Client *client.Client
	URL    string

	stop  context.CancelFunc
	ended chan error
}

// LocalConfig describes a Local.
type LocalConfig struct {
	Folder  Folder
	Network Network
	// Key is the treasury's first key. It is used only if Folder holds no signer yet.
	Key solana.Key
	// Market is the market's URL, which may differ at each start.
	Market string
	Now    func() time.Time
	Logger *slog.Logger
}

// LocalDelay is how long an order waits at a Local with one admin.
const LocalDelay = 5 * time.Second

// StartLocal starts a signer for test money. A new one has no admin, no cold address, and wide limits for payouts.
func StartLocal(ctx context.Context, config LocalConfig) (*Local, error) {
	if !config.Folder.Exists() {
		limits := custody.Limits{PerPayout: 100_000 * usdc.Dollar, PerDay: 1_000_000 * usdc.Dollar, Large: 100 * usdc.Dollar}
		first := custody.Statement{
			Market: config.Market, DelaySeconds: int64(LocalDelay / time.Second),
			Treasuries: map[string]*custody.Treasury{
				config.Network.ID(): {Address: config.Key.Address(), HotLimit: limits.PerDay, Limits: limits},
			},
		}
		if err := config.Folder.Keys().Add(config.Key); err != nil {
			return nil, err
		}
		if err := config.Folder.Init(first); err != nil {
			return nil, err
		}
	}
	service, err := Open(Config{Folder: config.Folder, Networks: []Network{config.Network}, Now: config.Now, Logger: config.Logger})
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		service.Close()
		return nil, err
	}
	l := &Local{Service: service, URL: "http://" + listener.Addr().String(), ended: make(chan error, 1)}
	// It outlives ctx, so that a market which is stopping can finish what it began.
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() { l.ended <- service.Serve(ctx, l.URL, listener) }()
	l.Client, err = client.New(client.Config{URL: l.URL, Token: service.token})
	if err := errors.Join(err, service.SetMarket(config.Market)); err != nil {
		return nil, errors.Join(err, l.Stop())
	}
	return l, nil
}

// Stop stops the signer, and gives up its folder. It may be called again.
func (l *Local) Stop() error {
	l.stop()
	err, first := <-l.ended
	if first {
		close(l.ended)
		l.Close()
	}
	return err
}

// SetMarket changes the market's URL in the statement.
func (s *Service) SetMarket(url string) error {
	return s.Update(func(state *State) error {
		state.Statement.Market = url
		return nil
	})
}
