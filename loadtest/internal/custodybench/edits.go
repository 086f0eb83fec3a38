package custodybench

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/dev/tamper"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// An edit is one thing that a superuser does to the database.
type edit struct {
	name string
	// mended is set if a running worker would undo the edit within a tick. The worker is then stopped first, so only
	// the audit can look.
	mended bool
	make   func(context.Context, *market, tamper.Scene) error
}

// edits are those of the book and its log, and then those of who and what the treasury is.
func edits() (all []edit) {
	for _, e := range tamper.Edits {
		all = append(all, edit{name: e.Name, make: func(ctx context.Context, _ *market, s tamper.Scene) error {
			return e.Make(ctx, s)
		}})
	}
	return append(all,
		edit{name: "the thief's address listed as cold", make: func(ctx context.Context, m *market, s tamper.Scene) error {
			_, err := m.db.Exec(ctx, `INSERT INTO treasury_addresses VALUES ($1, $2, true, 0)`, m.node.ID(), s.Thief.String())
			return err
		}},
		edit{name: "the signer's statement replaced", mended: true, make: func(ctx context.Context, m *market, s tamper.Scene) error {
			forged, err := m.forgedStatement(ctx, s.Thief)
			if err != nil {
				return err
			}
			return m.storeStatement(ctx, forged)
		}},
		edit{name: "an admin added", mended: true, make: func(ctx context.Context, m *market, s tamper.Scene) error {
			_, err := m.db.Exec(ctx, `INSERT INTO admins (wallet, granted_at) VALUES ($1, now())`, s.Thief.String())
			return err
		}},
	)
}

// A catch says who noticed an edit.
type catch struct{ audit, wallet bool }

// falsify makes each edit in a market of its own, so that none is caught for another's traces.
func (b *bench) falsify(ctx context.Context) error {
	catches := make([]catch, len(b.edits))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(3)
	for i, e := range b.edits {
		group.Go(func() error {
			m, err := b.startMarket(ctx, fmt.Sprint("edit-", i), rig.Config{Replicas: 1})
			if err != nil {
				return err
			}
			defer m.stop()
			if catches[i], err = m.try(ctx, e); err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	word := map[bool]string{true: "caught", false: "-"}
	b.row("A superuser's edit\taudit\twallet verify")
	for i, c := range catches {
		b.row("  %s\t%s\t%s", b.edits[i].name, word[c.audit], word[c.wallet])
		b.result.Tampers++
		if c.audit || c.wallet {
			b.result.Caught++
		}
	}
	return nil
}

func (m *market) try(ctx context.Context, e edit) (c catch, _ error) {
	victim, err := m.newUser(ctx, 2*usdc.Dollar, nil)
	if err != nil {
		return c, err
	}
	checker := proofs.Checker{Home: home.New(m.dir)}
	scene, err := m.setScene(ctx, victim, checker)
	if err != nil {
		return c, err
	}
	if e.mended {
		m.Replicas[0].Kill()
	}
	// The control: whatever is found afterwards is found because of the edit.
	if findings, err := m.Audit(ctx); err != nil || len(findings) > 0 {
		return c, errors.Join(fmt.Errorf("the audit fails before the edit: %q", findings), err)
	}
	if err := e.make(ctx, m, scene); err != nil {
		return c, err
	}
	findings, err := m.Audit(ctx)
	if c.audit = len(findings) > 0; err != nil || e.mended {
		return c, err
	}
	outcome, err := checker.Check(ctx, victim.Client, proofs.Options{})
	c.wallet = outcome.Status == proofs.Failed
	return c, err
}

// setScene has the victim top up and then search, and verify after each once the log has it.
func (m *market) setScene(ctx context.Context, victim *user, checker proofs.Checker) (scene tamper.Scene, err error) {
	verify := func() error {
		return await(ctx, "the wallet's entries are logged", func() (bool, error) {
			// The worker would do the same within ten ticks.
			if err := booklog.Extend(ctx, m.db, m.signer); err != nil {
				return false, err
			}
			outcome, err := checker.Check(ctx, victim.Client, proofs.Options{})
			if err == nil && outcome.Status != proofs.Verified {
				err = fmt.Errorf("the wallet's check fails before the edit: %q", outcome.Failures)
			}
			return err == nil && outcome.Entries > 0 && outcome.Pending == 0, err
		})
	}
	scene = tamper.Scene{DB: m.db, Victim: victim.address, Thief: solana.NewKey().Address()}
	if _, err := victim.TopUp(ctx, usdc.Dollar); err != nil {
		return scene, err
	}
	if err := verify(); err != nil {
		return scene, err
	}
	if scene.OldHead, err = tamper.Head(ctx, m.db); err != nil {
		return scene, err
	}
	if err := victim.search(ctx); err != nil {
		return scene, err
	}
	return scene, verify()
}
