package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	// approvalWait is how long the person has to answer, and approvalLifetime how long a yes then holds.
	approvalWait     = 30 * time.Minute
	approvalLifetime = 10 * time.Minute
	maxApprovals     = 50
	// maxQuestionBytes is far more than a person reads, since nothing is ever left out of a question.
	maxQuestionBytes = 256 << 10
)

// ErrNoApproval means that no call of that id is waiting, or has been granted.
var ErrNoApproval = errors.New("no such call is waiting for approval: it may have run, expired or been refused")

// An Approval is one call that waits for the person's yes. Only Approved and ExpiresAt
// ever change, so an id always stands for the question that was shown.
type Approval struct {
	ID    string `json:"call"`
	Skill string `json:"skill"`
	Site  string `json:"site"`
	// Digest is empty if the question is whether to buy the skill. Running it is then another question.
	Digest string            `json:"digest,omitempty"`
	Intent string            `json:"intent,omitempty"`
	URL    string            `json:"url,omitempty"`
	Inputs map[string]string `json:"inputs,omitempty"`
	Pages  int               `json:"pages,omitempty"`
	DryRun bool              `json:"dry_run,omitempty"`
	// Price is the most that a purchase may then cost.
	Price usdc.Amount `json:"price,omitempty"`
	// MayBeRead says that the skill is held for a write only because nothing shows that it reads. The person may say that it does.
	MayBeRead bool `json:"may_be_read,omitempty"`
	// OnlyLogin says that the question was whether a read may use the person's login. A yes then allows no write.
	OnlyLogin bool `json:"only_login,omitempty"`
	// Question is safe to print on a terminal.
	Question  string    `json:"question"`
	Approved  bool      `json:"approved"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a *Agent) approvalPath(id string) string { return filepath.Join(a.home, "approvals", id+".json") }

// Park keeps, under a new id, a call that Resolve has stopped for a confirmation.
func (a *Agent) Park(ctx context.Context, id string, intent Intent, stopped Resolution) (Approval, error) {
	if !skill.ValidID(id) || intent.Resume != "" {
		return Approval{}, fmt.Errorf("%w: a call to approve needs a plain id, and all its inputs", ErrInvalid)
	}
	p := Approval{
		ID: id, Skill: stopped.Skill, Intent: intent.Text, URL: intent.URL, Inputs: intent.Inputs, Pages: intent.Pages,
		DryRun: intent.DryRun, ExpiresAt: a.now().Add(approvalWait),
	}
	if stopped.Used != nil {
		// The question shows them under the skill's own names.
		p.Inputs = stopped.Used.Inputs
	}
	if err := a.pose(ctx, &p, stopped); err != nil {
		return Approval{}, err
	}
	if len(p.Question) > maxQuestionBytes {
		return Approval{}, fmt.Errorf("%w: the requests are over %d KiB, too long for a person to approve", ErrInvalid, maxQuestionBytes>>10)
	}
	return p, a.locked("approvals", func() error {
		waiting, err := a.Approvals()
		switch {
		case err != nil:
			return err
		case len(waiting) >= maxApprovals:
			return fmt.Errorf("%w: %d calls are waiting for approval already; cancel some", ErrInvalid, maxApprovals)
		case slices.ContainsFunc(waiting, func(other Approval) bool { return other.ID == id }):
			return fmt.Errorf("%w: the id %s is taken", ErrInvalid, id)
		}
		return a.saveApproval(p)
	})
}

func (a *Agent) saveApproval(p Approval) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return writePrivate(a.approvalPath(p.ID), data)
}

// Approval returns a call that is waiting, or has been granted and has not run.
func (a *Agent) Approval(id string) (p Approval, _ error) {
	if !skill.ValidID(id) {
		return p, ErrNoApproval
	}
	data, err := os.ReadFile(a.approvalPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return p, ErrNoApproval
	} else if err != nil {
		return p, fmt.Errorf("read approval: %w", err)
	}
	if json.Unmarshal(data, &p) != nil || p.ID != id || !a.now().Before(p.ExpiresAt) {
		// It holds the call's inputs, which need not outlive it.
		return Approval{}, errors.Join(ErrNoApproval, os.RemoveAll(a.approvalPath(id)))
	}
	return p, nil
}

// Approvals lists every Approval, the first to expire first.
func (a *Agent) Approvals() ([]Approval, error) {
	files, err := os.ReadDir(filepath.Join(a.home, "approvals"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list approvals: %w", err)
	}
	all := []Approval{}
	for _, file := range files {
		if p, err := a.Approval(strings.TrimSuffix(file.Name(), ".json")); err == nil {
			all = append(all, p)
		} else if !errors.Is(err, ErrNoApproval) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(p, q Approval) int { return p.ExpiresAt.Compare(q.ExpiresAt) })
	return all, nil
}

// Grant records the person's yes. Nothing that a model can call may lead here.
func (a *Agent) Grant(id string) error {
	return a.locked("approvals", func() error {
		p, err := a.Approval(id)
		if err != nil || p.Approved {
			return err
		}
		p.Approved, p.ExpiresAt = true, a.now().Add(approvalLifetime)
		return a.saveApproval(p)
	})
}

// Deny drops a call, granted or not.
func (a *Agent) Deny(id string) error {
	_, err := a.takeApproval(id, false)
	return err
}

func (a *Agent) takeApproval(id string, mustBeGranted bool) (p Approval, err error) {
	err = a.locked("approvals", func() error {
		if p, err = a.Approval(id); err != nil {
			return err
		}
		if mustBeGranted && !p.Approved {
			return fmt.Errorf("%w: the call %s has not been approved", ErrInvalid, id)
		}
		return os.Remove(a.approvalPath(id))
	})
	return p, err
}

// Call is the intent that the approval is for, without a confirmation.
func (p Approval) Call() Intent {
	return Intent{Text: p.Intent, URL: p.URL, Skill: p.Skill, Call: replay.Call{Inputs: p.Inputs, Pages: p.Pages, DryRun: p.DryRun}}
}

// RunApproved uses up a granted approval before anything is sent. If the skill
// has changed since the question was put, the call needs confirming again.
func (a *Agent) RunApproved(ctx context.Context, id string) (Resolution, error) {
	began := time.Now()
	p, err := a.takeApproval(id, true)
	if err != nil {
		return Resolution{}, err
	}
	r, err := a.newResolver(p.Call())
	if err != nil {
		return Resolution{}, err
	}
	if p.Digest == "" {
		r.approvedPrice = &p.Price
		err = r.buyApproved(ctx)
	} else {
		err = r.useApproved(ctx, p)
	}
	return r.conclude(began), err
}

// useApproved compares the very entry that it runs, so no other version can slip in between.
func (r *resolver) useApproved(ctx context.Context, p Approval) error {
	entry, err := r.installed(r.intent.Skill)
	if err != nil {
		return err
	}
	if r.intent.Confirm = entry.digest() == p.Digest; !r.intent.Confirm {
		r.note("The skill has changed since the call was approved.")
	} else if p.OnlyLogin {
		if err := r.approve(entry); err != nil {
			return err
		}
		entry.Approved, r.intent.Confirm = true, false
	}
	return r.use(ctx, entry, PathInstalled)
}

// buyApproved confirms only the purchase, since the person has not seen the skill's requests yet.
func (r *resolver) buyApproved(ctx context.Context) error {
	// Buying a skill uses the confirmation up. One that has been installed meanwhile gets none.
	_, err := r.installed(r.intent.Skill)
	r.intent.Confirm = errors.Is(err, ErrNotInstalled)
	return r.useChosen(ctx, r.intent.Skill)
}
