// Package approval holds a call that a model has asked for until the person says yes or no.
//
// A yes covers one call, or one exact list of calls, of the version that the person was shown, and is used up
// before anything is sent.
package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A Store holds the calls that wait for the person. Several processes can share it.
type Store struct {
	home     *home.Home
	library  *library.Library
	runner   *run.Runner
	resolver *resolve.Resolver
}

// New returns a Store. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, runner *run.Runner, resolver *resolve.Resolver) *Store {
	return &Store{home: h, library: lib, runner: runner, resolver: resolver}
}

const (
	// approvalWait is how long the person has to answer.
	approvalWait = 30 * time.Minute
	// Lifetime is how long a yes then holds.
	Lifetime     = 10 * time.Minute
	maxApprovals = 50
	// maxQuestionBytes refuses a call that is too long to show. A question is never shortened, since the part left out
	// could hide something.
	maxQuestionBytes = 256 << 10
)

// ErrNotFound means that no call of that id is waiting, or has been granted.
var ErrNotFound = errors.New("no such call is waiting for approval: it may have run, expired or been refused")

// An Approval is one call that waits for the person's yes. Only Approved and ExpiresAt
// ever change, so an id always stands for the question that was shown.
type Approval struct {
	ID    string `json:"call"`
	Skill string `json:"skill"`
	Site  string `json:"site"`
	// At is the address of the installation on which the call runs, if that is not the skill's own.
	At string `json:"at,omitempty"`
	// Digest is empty if the question is whether to buy the skill. Running it is then another question.
	Digest string       `json:"digest,omitempty"`
	Intent string       `json:"intent,omitempty"`
	URL    string       `json:"url,omitempty"`
	Inputs skill.Values `json:"inputs,omitempty"`
	Pages  int          `json:"pages,omitempty"`
	DryRun bool         `json:"dry_run,omitempty"`
	SaveTo string       `json:"save_to,omitempty"`
	// Price is the most that a purchase may then cost.
	Price usdc.Amount `json:"price,omitempty"`
	// MayBeRead says that the skill is treated as a write only because nothing shows that it reads. The person may
	// answer that it does only read.
	MayBeRead bool `json:"may_be_read,omitempty"`
	// OnlyLogin says that the question was whether a read may use the person's login. A yes then allows no write.
	OnlyLogin bool `json:"only_login,omitempty"`
	// List is the digest of a batch's calls, if the question is about those. Skill and Site may then name several.
	List string `json:"list,omitempty"`
	// Question is safe to print on a terminal.
	Question  string    `json:"question"`
	Approved  bool      `json:"approved"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (st *Store) path(id string) string { return st.home.Path("approvals", id+".json") }

// Park stores, under a new id, a call that has stopped for a confirmation, with the question to put to the person.
func (st *Store) Park(ctx context.Context, id string, intent resolve.Intent, stopped resolve.Resolution) (Approval, error) {
	if !skill.ValidID(id) || intent.Resume != "" {
		return Approval{}, fmt.Errorf("%w: a call to approve needs a plain id, and all its inputs", home.ErrInvalid)
	}
	p := Approval{
		ID: id, Skill: stopped.Skill, Intent: intent.Text, URL: intent.URL, Inputs: intent.Inputs, Pages: intent.Pages,
		DryRun: intent.DryRun, SaveTo: intent.SaveTo, At: cmp.Or(stopped.RanOn.Address, intent.Site.Address),
		ExpiresAt: st.home.Now().Add(approvalWait),
	}
	if stopped.Used != nil {
		// The question shows the inputs under the skill's own names, which may differ from the caller's.
		p.Inputs = stopped.Used.Inputs
	}
	if err := st.writeQuestion(ctx, &p, stopped); err != nil {
		return Approval{}, err
	}
	if len(p.Question) > maxQuestionBytes {
		return Approval{}, fmt.Errorf("%w: the requests are over %d KiB, too long for a person to approve",
			home.ErrInvalid, maxQuestionBytes>>10)
	}
	return p, st.add(p)
}

func (st *Store) add(p Approval) error {
	return st.home.Locked("approvals", func() error {
		waiting, err := st.List()
		switch {
		case err != nil:
			return err
		case len(waiting) >= maxApprovals:
			return fmt.Errorf("%w: %d calls are waiting for approval already; cancel some", home.ErrInvalid, maxApprovals)
		case slices.ContainsFunc(waiting, func(other Approval) bool { return other.ID == p.ID }):
			return fmt.Errorf("%w: the id %s is taken", home.ErrInvalid, p.ID)
		}
		return st.save(p)
	})
}

func (st *Store) save(p Approval) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return home.WritePrivate(st.path(p.ID), data)
}

// Get returns a call that is waiting, or has been granted and has not run.
func (st *Store) Get(id string) (p Approval, _ error) {
	if !skill.ValidID(id) {
		return p, ErrNotFound
	}
	data, err := os.ReadFile(st.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return p, ErrNotFound
	} else if err != nil {
		return p, fmt.Errorf("read approval: %w", err)
	}
	if json.Unmarshal(data, &p) != nil || p.ID != id || !st.home.Now().Before(p.ExpiresAt) {
		// The file of an expired or damaged approval is removed, since it holds the call's inputs.
		return Approval{}, errors.Join(ErrNotFound, os.RemoveAll(st.path(id)))
	}
	return p, nil
}

// List lists every Approval, the first to expire first.
func (st *Store) List() ([]Approval, error) {
	files, err := os.ReadDir(st.home.Path("approvals"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list approvals: %w", err)
	}
	all := []Approval{}
	for _, file := range files {
		if p, err := st.Get(strings.TrimSuffix(file.Name(), ".json")); err == nil {
			all = append(all, p)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(p, q Approval) int { return p.ExpiresAt.Compare(q.ExpiresAt) })
	return all, nil
}

// Grant records the person's yes. Nothing that a model can call may lead here.
func (st *Store) Grant(id string) error {
	return st.home.Locked("approvals", func() error {
		p, err := st.Get(id)
		if err != nil || p.Approved {
			return err
		}
		p.Approved, p.ExpiresAt = true, st.home.Now().Add(Lifetime)
		return st.save(p)
	})
}

// Deny drops a call, granted or not.
func (st *Store) Deny(id string) error {
	_, err := st.remove(id, false)
	return err
}

func (st *Store) remove(id string, mustBeGranted bool) (p Approval, err error) {
	err = st.home.Locked("approvals", func() error {
		if p, err = st.Get(id); err != nil {
			return err
		}
		if mustBeGranted && !p.Approved {
			return fmt.Errorf("%w: the call %s has not been approved", home.ErrInvalid, id)
		}
		return os.Remove(st.path(id))
	})
	return p, err
}

// Call is the intent that the approval is for, without a confirmation.
func (p Approval) Call() resolve.Intent {
	return resolve.Intent{
		Text: p.Intent, URL: p.URL, Skill: p.Skill, Site: library.Site{Address: p.At},
		Call: replay.Call{Inputs: p.Inputs, Pages: p.Pages, DryRun: p.DryRun, SaveTo: p.SaveTo},
	}
}

// Run uses up a granted approval before anything is sent. If the skill
// has changed since the question was put, the call needs confirming again.
func (st *Store) Run(ctx context.Context, id string) (resolve.Resolution, error) {
	p, err := st.remove(id, true)
	if err != nil {
		return resolve.Resolution{}, err
	}
	return st.resolver.ResolveApproved(ctx, p.Call(), resolve.Consent{Digest: p.Digest, Price: p.Price, OnlyLogin: p.OnlyLogin})
}

// GrantAsRead is Grant, and also keeps the person's word that the skill only reads, so that they are not asked again.
// Nothing that a model can call may lead here.
func (st *Store) GrantAsRead(id string) error {
	p, err := st.Get(id)
	if err != nil {
		return err
	}
	if !p.MayBeRead {
		return fmt.Errorf("%w: the question was not whether the skill reads", home.ErrInvalid)
	}
	installed, err := st.library.Get(p.Skill)
	if err != nil {
		return err
	}
	// The statement is about the installed skill, from which the one that was shown for another installation derives.
	digest := p.Digest
	if shown, err := st.library.At(installed, p.Call().Site); err == nil && shown.Digest() == p.Digest {
		digest = installed.Digest()
	}
	// The question showed no evidence of a write, so the answer overrules none.
	if _, err := st.library.StateEffect(p.Skill, digest, skill.SaysRead, library.ByCommand); err != nil {
		return err
	}
	return st.Grant(id)
}
