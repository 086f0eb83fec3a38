// Package signerd is the signer: the one process that can sign for the treasury.
//
// It has no database, and believes nothing that a caller says about the chain. It builds each transaction itself, and
// what it has done is on its disk before it answers, so neither a caller nor a crash can take it past its limits.
package signerd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network is a chain, as the signer's own RPC shows it.
type Network interface {
	chain.Verifier
	// ID is the network's CAIP-2 identifier.
	ID() string
	Tip(ctx context.Context, commitment chain.Commitment) (chain.Position, error)
	// Holdings returns the USDC account of each wallet, in order.
	Holdings(ctx context.Context, wallets ...chain.Address) ([]chain.Holding, error)
	// Fits reports whether one batch can hold all the transfers.
	Fits(transfers []chain.Transfer) bool
	// DraftBatch builds a batch and has treasury sign it.
	DraftBatch(ctx context.Context, treasury chain.Signer, feePayer chain.Address, transfers []chain.Transfer) (chain.Draft, error)
	// Expired reports whether a draft can land in no block after final, which is the finalized tip.
	Expired(draft chain.Draft, final chain.Position) bool
	// Landed reports, for each draft, whether it moved money in a block up to final.
	Landed(ctx context.Context, drafts []chain.Draft, final chain.Position) ([]bool, error)
}

// Config is everything that a signer depends on.
type Config struct {
	Folder Folder
	// Networks has one for each treasury in the statement.
	Networks []Network
	Now      func() time.Time
	Logger   *slog.Logger
}

// A Service is a signer. It is an http.Handler.
type Service struct {
	folder   Folder
	identity custody.IdentityKey
	token    string
	networks map[string]Network
	now      func() time.Time
	logger   *slog.Logger
	mux      *http.ServeMux
	// underWay has an element for each request that is being answered.
	underWay chan struct{}
	// reviewing is held while the chain is asked what became of signed payouts.
	reviewing sync.Mutex
	unlock    func()

	// mutex guards saved, which is the state as the disk has it, and closed.
	mutex  sync.Mutex
	saved  []byte
	closed bool
}

// Open takes the folder for this process, until Close. It makes no request.
func Open(config Config) (*Service, error) {
	if !config.Folder.Exists() {
		return nil, fmt.Errorf("%s %w", config.Folder, ErrNoSigner)
	}
	s := &Service{
		folder: config.Folder, networks: map[string]Network{}, now: config.Now, logger: config.Logger,
		mux: http.NewServeMux(), underWay: make(chan struct{}, maxRequests),
	}
	for _, network := range config.Networks {
		s.networks[network.ID()] = network
	}
	var err error
	if s.unlock, err = s.folder.lock(); err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		s.unlock()
		return nil, err
	}
	s.addRoutes()
	return s, nil
}

func (s *Service) load() error {
	var noIdentity, noToken, noState error
	s.identity, noIdentity = s.folder.identityKey()
	s.token, noToken = s.folder.token()
	s.saved, noState = s.folder.read(stateFile)
	if err := errors.Join(noIdentity, noToken, noState); err != nil {
		return err
	}
	state, err := s.State()
	if err != nil {
		return err
	}
	for id := range state.Statement.Treasuries {
		if s.networks[id] == nil {
			return fmt.Errorf("the signer has a treasury on %s, but no RPC for that network", id)
		}
	}
	return s.folder.check(state.Statement)
}

// Close gives up the folder. A request that is still under way can save nothing after it.
func (s *Service) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	s.unlock()
}

// Identity is what replicas, the audit and wallets pin.
func (s *Service) Identity() custody.Identity { return s.identity.Identity() }

// Folder is where the signer keeps its state and keys.
func (s *Service) Folder() Folder { return s.folder }

func (s *Service) network(id string) (Network, error) {
	network := s.networks[id]
	if network == nil {
		return nil, custody.Refuse(custody.Invalid, "the signer has no treasury on %.100q", id)
	}
	return network, nil
}
