// Package batch runs many calls as one: a skill over a list of inputs, several skills side by side, or a chain in which
// one skill's fields feed the next.
//
// A write is sent only if the person approved a list that held it, and at most once. That it is about to be sent is
// on the disk before it leaves, and only the holder of the batch's lock sends anything.
package batch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/replay"
)

const (
	// journalLifetime is how long a batch is kept after its last change.
	journalLifetime = 7 * 24 * time.Hour
	// yesLifetime is how long a batch can be resumed before the person is asked again about what is left.
	yesLifetime = 24 * time.Hour
	lockPoll    = 50 * time.Millisecond
)

// ErrNotFound means that no batch of that id is kept.
var ErrNotFound = errors.New("no such batch is kept: it is over a week old, or only read and has ended")

// A Runner runs batches. Several processes can share its home.
type Runner struct {
	home      *home.Home
	library   *library.Library
	runner    *run.Runner
	approvals *approval.Store
	keys      recordings.Keys
}

// New returns a Runner. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, runner *run.Runner, approvals *approval.Store, keys recordings.Keys) *Runner {
	return &Runner{home: h, library: lib, runner: runner, approvals: approvals, keys: keys}
}

// A Caller is who begins or resumes a batch. Its zero value is a model.
type Caller struct {
	// Folder is set only for the person on the command line, and is where they are. A batch that they began may use
	// any of their files.
	Folder string
	// Confirm is the person's yes to the calls that are known when a batch begins. In resuming a batch that they began,
	// it is their yes to the question that the id names.
	Confirm bool
	// Begun, if set, is told when the batch can first be resumed.
	Begun func()
	// Progress, if set, is told after each item. The total grows as a chain finds its rows.
	Progress func(done, total int)
}

func (c Caller) isPerson() bool { return c.Folder != "" }

// An approval's id is its batch's with a suffix, since one chain can ask several questions.
var idSyntax = lazyregexp.New(`^(batch-[a-z2-7]{10})(?:-[a-z2-7]{4})?$`)

func randomName(length int) string { return strings.ToLower(rand.Text()[:length]) }

// NewID returns an id for Start.
func NewID() string { return "batch-" + randomName(10) }

// IDIn returns the batch that a call's id belongs to, if any.
func IDIn(call string) (id string, ok bool) {
	parts := idSyntax().FindStringSubmatch(call)
	if parts == nil {
		return "", false
	}
	return parts[1], true
}

const journalSuffix, lockSuffix, stopSuffix = ".journal", ".lock", ".stop"

func (r *Runner) path(id, suffix string) string { return r.home.Path("batches", id+suffix) }

func (r *Runner) newBatch(id string, caller Caller) *batch {
	return &batch{Runner: r, id: id, caller: caller, journal: r.journalOf(id)}
}

func (r *Runner) journalOf(id string) *journal {
	return &journal{path: r.path(id, journalSuffix), keys: r.keys}
}

// prepare checks a plan, and lists the items that are known.
func (r *Runner) prepare(id string, p Plan, caller Caller) (b *batch, err error) {
	b = r.newBatch(id, caller)
	b.header = header{Plan: p, Folder: caller.Folder, BegunAt: r.home.Now()}
	if b.stages, err = compile(r.library, p); err != nil {
		return nil, err
	}
	items, err := b.firstItems()
	if err != nil {
		return nil, err
	}
	var first []int
	for _, s := range b.stages {
		if s.parent == fromCaller {
			first = append(first, s.number)
		}
	}
	return b, b.list(items, first...)
}

// DryRun lists the calls that are known before any is made, and sends nothing.
func (r *Runner) DryRun(p Plan, caller Caller) (Report, error) {
	b, err := r.prepare("", p, caller)
	if err != nil {
		return Report{}, err
	}
	return b.planned(), nil
}

// Start runs a new batch until it is over, or needs the person, or ctx ends. An error means that nothing was sent.
func (r *Runner) Start(ctx context.Context, id string, p Plan, caller Caller) (Report, error) {
	for _, step := range p.Steps[:min(len(p.Steps), MaxSteps)] {
		if installed, err := r.library.Get(step.Skill); err == nil {
			r.runner.LookAhead(ctx, installed, p.siteOf(step))
		}
	}
	b, err := r.prepare(id, p, caller)
	if err != nil {
		return Report{}, err
	}
	if err := b.refuseRepeat(); err != nil {
		return Report{}, err
	}
	unlock, err := b.lock(ctx)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if caller.Confirm {
		if err := b.approve(b.unapproved()); err != nil {
			return Report{}, err
		}
	}
	return b.run(ctx), nil
}

// Resume goes on with a batch. If another process is running it, Resume waits for that, and then does what is left.
func (r *Runner) Resume(ctx context.Context, call string, caller Caller) (Report, error) {
	b, unlock, err := r.open(ctx, call, caller)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if caller.Confirm && b.Folder == "" {
		return Report{}, invalid("an agent began this batch, so its list must be approved as an agent's call is, and cannot be confirmed")
	}
	if caller.Confirm && call == b.asked {
		// A question that has expired is dealt with as the batch runs.
		if err := r.approvals.Grant(call); err != nil && !errors.Is(err, approval.ErrNotFound) {
			return Report{}, err
		}
	}
	return b.run(ctx), nil
}

// Cancel drops what is left of a batch, once any write that is on its way has been answered.
func (r *Runner) Cancel(ctx context.Context, call string) (Report, error) {
	id, _ := IDIn(call)
	if _, err := os.Stat(r.path(id, journalSuffix)); err != nil {
		return Report{}, ErrNotFound
	}
	// Another process may be running the batch. It looks for this file before each item.
	if err := home.WritePrivate(r.path(id, stopSuffix), nil); err != nil {
		return Report{}, fmt.Errorf("cancel the batch: %w", err)
	}
	return r.Resume(ctx, call, Caller{})
}

func (r *Runner) open(ctx context.Context, call string, caller Caller) (b *batch, unlock func(), err error) {
	id, ok := IDIn(call)
	if !ok {
		return nil, nil, ErrNotFound
	}
	b = r.newBatch(id, caller)
	if unlock, err = b.lock(ctx); err != nil {
		return nil, nil, err
	}
	if b.state, err = b.journal.read(); err != nil {
		unlock()
		return nil, nil, err
	}
	for _, it := range b.items {
		if it.Status == sending {
			it.Ending = Ending{Status: replay.OutcomeUnknown, Reason: "Wayfare stopped while sending this, and will not send it again"}
			_ = b.finish(it) // If this is not saved, the next reader comes to the same conclusion.
		}
	}
	// Without its skills a batch cannot go on, but it can still say what it did.
	b.stages, b.broken = compile(r.library, b.Plan)
	return b, unlock, nil
}

// lock is released by the system if the process dies.
func (b *batch) lock(ctx context.Context) (unlock func(), _ error) {
	lock := flock.New(b.path(b.id, lockSuffix))
	err := os.MkdirAll(b.home.Path("batches"), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, fmt.Errorf("wait for the batch: %w", err)
	}
	return func() {
		_ = lock.Unlock()
		// With no journal there is nothing for the lock to guard, so the file can go.
		if _, err := os.Stat(b.journal.path); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(lock.Path())
		}
	}, nil
}

// refuseRepeat stops whoever answers a crash by making the same call again.
func (b *batch) refuseRepeat() error {
	ids, err := b.keptIDs()
	// Reads need no journal, and so must not wait for a locked keyring.
	if err != nil || !b.mayWrite() {
		return err
	}
	for _, id := range ids {
		st, err := b.journalOf(id).read()
		// A key that is gone, and not just locked, leaves nothing to resume.
		if errors.Is(err, recordings.ErrNoKey) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !st.isOver() && st.hasWritten() && st.Plan.calls() == b.Plan.calls() {
			return invalid("%s has sent a part of this same list. Resume it, so that nothing is sent twice, or cancel it", id)
		}
	}
	return nil
}

func (b *batch) mayWrite() bool {
	return slices.ContainsFunc(b.items, func(it item) bool { return it.Writes }) ||
		slices.ContainsFunc(b.stages, func(s *stage) bool { return s.entry.WritesWith(s.Inputs) })
}

// calls is the same for two plans that begin with the same calls, however their results are shown.
func (p Plan) calls() string {
	text, _ := json.Marshal(Plan{Steps: p.Steps, Each: p.Each, Inputs: p.Inputs}) // It holds only texts and numbers.
	return string(text)
}

// keptIDs returns the batches that are kept, and removes the files of those that are too old.
func (r *Runner) keptIDs() (ids []string, _ error) {
	files, err := os.ReadDir(r.home.Path("batches"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list batches: %w", err)
	}
	for _, file := range files {
		id, isJournal := strings.CutSuffix(file.Name(), journalSuffix)
		info, err := file.Info()
		switch {
		case !isJournal || err != nil:
		case r.home.Now().Sub(info.ModTime()) > journalLifetime:
			for _, suffix := range []string{journalSuffix, stopSuffix, lockSuffix} {
				_ = os.Remove(r.path(id, suffix)) // The next listing tries again.
			}
		default:
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// A Kept batch is one that wrote, or that stopped before its end.
type Kept struct {
	Call    string    `json:"call"`
	BegunAt time.Time `json:"begun_at,omitzero"`
	Skills  []string  `json:"skills,omitempty"`
	Done    int       `json:"done"`
	Total   int       `json:"total"`
	Over    bool      `json:"over"`
	Problem string    `json:"problem,omitempty"`
}

// List returns the batches that are kept, the latest first.
func (r *Runner) List() ([]Kept, error) {
	all := []Kept{}
	ids, err := r.keptIDs()
	for _, id := range ids {
		st, damage := r.journalOf(id).read()
		if errors.Is(damage, recordings.ErrNoKey) {
			return nil, damage
		}
		kept := Kept{Call: id, BegunAt: st.BegunAt, Done: len(st.items) - len(st.waiting()), Total: len(st.items), Over: st.isOver()}
		for _, step := range st.Plan.Steps {
			kept.Skills = append(kept.Skills, step.Skill)
		}
		if damage != nil {
			kept.Problem = damage.Error()
		}
		all = append(all, kept)
	}
	slices.SortFunc(all, func(a, b Kept) int { return b.BegunAt.Compare(a.BegunAt) })
	return all, err
}
