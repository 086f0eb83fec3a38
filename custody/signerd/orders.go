package signerd

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// casesPerPage keeps a page below custody.MaxMessageBytes, even if JSON must escape every character of each order.
const casesPerPage = 32

func (s *Service) vote(ctx context.Context, request custody.VoteRequest) (orders.Case, error) {
	signatures, err := s.verifier(request.Vote.Admin)
	if err != nil {
		return orders.Case{}, err
	}
	ballot, err := request.Order.Check(ctx, signatures, request.Vote)
	if err != nil {
		return orders.Case{}, forCallers(err)
	}
	return s.judgeCase(ctx, request.Order.ID, func(b bench) error { return b.state.Orders.Cast(b, ballot, s.now()) })
}

func (s *Service) report(ctx context.Context, report custody.OrderReport) (orders.Case, error) {
	return s.judgeCase(ctx, report.ID, func(b bench) error { return b.state.Orders.Report(report.ID, report.Failure) })
}

func (s *Service) docket(ctx context.Context, request custody.DocketRequest) (custody.DocketPage, error) {
	docket, err := s.judge(ctx, func(bench) error { return nil })
	cases := slices.DeleteFunc(docket.Cases, func(c orders.Case) bool { return c.Order.ID <= request.After })
	slices.SortFunc(cases, func(a, b orders.Case) int { return strings.Compare(a.Order.ID, b.Order.ID) })
	return custody.DocketPage{Cases: cases[:min(len(cases), casesPerPage)], More: len(cases) > casesPerPage}, err
}

func (s *Service) nameFirstAdmins(_ context.Context, admins []chain.Address) (custody.None, error) {
	return custody.None{}, s.Update(func(state *State) error {
		if len(state.Statement.Admins) > 0 {
			return custody.Refuse(custody.Invalid, "the signer has admins, and only their order can change them")
		}
		state.Statement.Admins = admins
		return nil
	})
}

// ReplaceAdmins is the way on when admins have lost their keys. No route leads to it, so it takes the signer's own folder.
func (s *Service) ReplaceAdmins(admins []chain.Address) error {
	if len(admins) == 0 {
		return errors.New("a market needs at least one admin")
	}
	return s.Update(func(state *State) error {
		state.Statement.Admins = admins
		state.Orders.AdminsChanged(admins)
		return nil
	})
}

// ReplaceAdmins changes the admins of a signer that is not running.
func (f Folder) ReplaceAdmins(admins []chain.Address) error {
	if _, err := f.State(); err != nil {
		return err
	}
	unlock, err := f.lock()
	if err != nil {
		return err
	}
	defer unlock()
	stopped := &Service{folder: f}
	if stopped.saved, err = f.read(stateFile); err != nil {
		return err
	}
	return stopped.ReplaceAdmins(admins)
}

// verifier returns a network on which wallet is valid.
func (s *Service) verifier(wallet chain.Address) (chain.Verifier, error) {
	for id, network := range s.networks {
		if family, err := chain.FamilyOf(id); err == nil && family == wallet.Family() {
			return network, nil
		}
	}
	return nil, custody.Refuse(custody.Invalid, "the signer serves no network of %s", wallet)
}

func (s *Service) judgeCase(ctx context.Context, id string, first func(bench) error) (orders.Case, error) {
	docket, err := s.judge(ctx, first)
	if err != nil {
		return orders.Case{}, err
	}
	found, kept := docket.Case(id)
	if !kept {
		return orders.Case{}, custody.Refuse(custody.Invalid, "order %s ended long ago", id)
	}
	return *found, nil
}

// judge runs first and then judges every order, in one update. So an order and its effect are saved together or not at all.
func (s *Service) judge(ctx context.Context, first func(bench) error) (docket orders.Docket, _ error) {
	before := map[string]orders.State{}
	err := s.Update(func(state *State) error {
		for _, c := range state.Orders.Cases {
			before[c.Order.ID] = c.State
		}
		b := bench{s, state}
		if err := first(b); err != nil {
			return err
		}
		// A restore is noticed only by the serial number, so an ending that a backup would undo must raise it.
		if slices.ContainsFunc(state.Orders.Cases, func(c orders.Case) bool {
			return !c.State.Open() && c.State != before[c.Order.ID]
		}) {
			state.Statement.Serial++
		}
		err := state.Orders.Judge(b, s.now())
		docket = state.Orders
		return err
	})
	if err != nil {
		return orders.Docket{}, forCallers(err)
	}
	// A market that was broken into may hide an order from its admins, but not from the signer's own log.
	for _, c := range docket.Cases {
		if before[c.Order.ID] != c.State {
			s.logger.InfoContext(ctx, "an order changed its state", "order", c.Order.ID, "state", c.State,
				"action", c.Order.Action.Summary(), "approvers", c.Approvers, "note", c.Note)
		}
	}
	return docket, nil
}

func forCallers(err error) error {
	if refusal, refused := errors.AsType[*orders.RefusalError](err); refused {
		return custody.Refuse(custody.Invalid, "%s", refusal.Why)
	}
	return err
}

// A bench is the orders.Treasury of one update.
type bench struct {
	service *Service
	state   *State
}

func (b bench) Identity() string        { return b.service.Identity().String() }
func (b bench) Market() string          { return b.state.Statement.Market }
func (b bench) Admins() []chain.Address { return b.state.Statement.Admins }
func (b bench) Delay() time.Duration    { return b.state.Statement.Delay() }

func (b bench) Seal(message []byte) []byte {
	return b.service.identity.Sign(custody.VerdictDomain, message).Signature
}

func (b bench) Limit(network string, name orders.Limit) (usdc.Amount, bool) {
	treasury, err := b.state.Statement.On(network)
	if err != nil {
		return 0, false
	}
	return *treasury.Limit(name), true
}

// Apply fails an order that leaves a statement which the signer could not save. Otherwise that one order would be tried
// at every judging, and hold up all the others.
func (b bench) Apply(order orders.Order) error {
	before := b.state.Statement.Clone()
	err := b.apply(order)
	if err == nil {
		if invalid := b.service.folder.check(b.state.Statement); invalid != nil {
			err = custody.Refuse(custody.Invalid, "%v", invalid)
		}
	}
	if err != nil {
		b.state.Statement = before
	}
	if custody.Refused(err, custody.Invalid) {
		return orders.Refuse("%v", err)
	}
	return err
}

func (b bench) apply(order orders.Order) (err error) {
	statement := &b.state.Statement
	switch action := order.Action.(type) {
	case *orders.RestartLog:
		return b.state.restartLog(action, order.Reason, b.service.now())
	case *orders.GrantAdmin, *orders.RevokeAdmin:
		statement.Admins, err = orders.AdminsAfter(statement.Admins, action)
		return err
	case *orders.ChangeKey:
		return changeKey(statement, action)
	case *orders.SetCold:
		return setCold(statement, action)
	case *orders.SetLimit:
		treasury, err := statement.On(action.Network)
		if err == nil {
			*treasury.Limit(action.Limit) = action.Amount
		}
		return err
	}
	return orders.Refuse("this signer cannot %s", order.Action.Kind())
}
