package catalogue

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A Shelf is one product's skills in a market, with the installation on which they were taught and proved.
type Shelf struct {
	Suite
	Seller User
	Ground *apps.Installation
	// NotOffered says why the installation is no vouched proving ground, if it is none.
	NotOffered error
	Items      []Item

	market Market
	data   apps.Data
	front  *http.Server
}

// An Item is what became of a script. It has either a Listing or an Err.
type Item struct {
	Script
	// Skill is the id in the seller's home, if a skill was learned.
	Skill   string
	Listing *api.Listing
	Err     error
}

// Stock installs a product in dir, offers it as a proving ground, and teaches, proves and publishes each script. One
// that fails is an Item with its reason. The installation runs, and the market goes on checking it, until Stop.
func (m Market) Stock(ctx context.Context, suite Suite, data apps.Data, dir string, progress io.Writer) (_ *Shelf, err error) {
	s := &Shelf{Suite: suite, market: m, data: data}
	// Each product has its own seller, since a wallet may publish only so often.
	if s.Seller, err = m.NewCustomer(ctx, filepath.Join(dir, "seller")); err != nil {
		return nil, err
	}
	if err := s.start(ctx, filepath.Join(dir, "ground"), progress); err != nil {
		return nil, err
	}
	if err := s.fill(ctx, progress); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends the installation.
func (s *Shelf) Stop() {
	_ = s.front.Close()
	s.Ground.Stop()
}

func (s *Shelf) fill(ctx context.Context, progress io.Writer) error {
	if err := s.Seller.SaveLogin(ctx, s.Ground); err != nil {
		return err
	}
	if s.NotOffered = s.offer(ctx); s.NotOffered != nil {
		fmt.Fprintf(progress, "%s is no proving ground: %v\n", s.Product.Name, s.NotOffered)
	}
	for _, script := range s.Scripts {
		item := Item{Script: script}
		if item.Skill, item.Err = s.teach(ctx, script); item.Err == nil {
			item.Listing, item.Err = s.publish(ctx, script, item.Skill)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.Items = append(s.Items, item)
		fmt.Fprintf(progress, "%s/%s: %s\n", s.Product.Name, script.Name, item)
	}
	return nil
}

func (i Item) String() string {
	switch {
	case i.Err != nil:
		return fmt.Sprintf("%s: %v", VerdictOf(i.Err), i.Err)
	case i.IsVerified():
		return "listed as " + i.Listing.ID
	default:
		return "listed, unverified, as " + i.Listing.ID
	}
}

// IsVerified reports whether the market ran the skill before it listed it.
func (i Item) IsVerified() bool { return i.Listing != nil && i.Listing.Health.VerifiedAt != nil }

// A lesson is what `wayfare browse` printed.
type lesson struct {
	Answer, Skill, Via string
	Proof              struct{ Verdict string }
}

// teach returns the id of the skill that the script's lessons left. A read that is proven by the first needs no second.
func (s *Shelf) teach(ctx context.Context, script Script) (string, error) {
	steps := s.Steps(s.Ground.PublicURL, script)
	args := []string{"browse", strings.TrimPrefix(steps[0], "goto "), "--intent", script.Intent, "--answer", script.Answer}
	for _, step := range steps[1:] {
		args = append(args, "--do", step)
	}
	var shown lesson
	var refusal error
	for n := 0; n < Lessons && shown.Proof.Verdict != "proven"; n++ {
		c := script.Case(s.data, n)
		// Whatever Wayfare made of the lesson, it was taught the task only if the browser did it.
		if err := script.Judge(ctx, s.Ground, c, func() (string, error) {
			shown, refusal = Ask[lesson](ctx, s.Seller, "", slices.Concat(args, Flags("--input", c.Inputs))...)
			return shown.Answer, nil
		}); err != nil {
			return "", fail(Unfinished, "the lesson did not reach its answer: %v", cmp.Or(refusal, err))
		}
	}
	if shown.Skill == "" {
		return "", cmp.Or(refusal, fail(Refused, "no skill was learned"))
	}
	return shown.Skill, nil
}

func (s *Shelf) publish(ctx context.Context, script Script, skill string) (*api.Listing, error) {
	// All the data is invented, so a value that Wayfare cannot place may leave.
	args := append([]string{"publish", skill, "--keep", "all"}, s.proofFlags(script)...)
	type report struct {
		api.Submission
		Unsettled []struct{ Label string }
	}
	submission, err := Ask[report](ctx, s.Seller, "", args...)
	if len(submission.Unsettled) > 0 {
		// A value that may be the account's is kept only by name.
		for _, v := range submission.Unsettled {
			args = append(args, "--keep", v.Label)
		}
		submission, err = Ask[report](ctx, s.Seller, "", args...)
	}
	if err != nil {
		return nil, err
	}
	if submission.Listing == nil {
		return nil, fail(Unfinished, "the submission is %s", submission.State)
	}
	for _, earlier := range s.Items {
		if earlier.Listing != nil && earlier.Listing.ID == submission.Listing.ID {
			return nil, fail(Refused, "the market took it for a version of %s", earlier.Name)
		}
	}
	return submission.Listing, nil
}

// proofFlags tell the market how to verify a script's skill, or that it cannot.
func (s *Shelf) proofFlags(script Script) []string {
	needsGround := script.SignsIn || script.Writes()
	if needsGround && s.NotOffered != nil {
		return []string{"--unverified"}
	}
	// A write is probed on a record that no lesson changed. Reads take turns with all the cases, since the market takes
	// two skills whose probes have one answer for versions of each other.
	n := Lessons
	if !script.Writes() {
		n = len(s.Items) % Cases
	}
	// The market draws each new value itself.
	draw := newDrawing(s.data, n, func(name string) string { return "{fresh:" + name + "}" })
	flags := Flags("--probe", draw.all(script.Inputs))
	if script.Writes() {
		flags = append(flags, "--read-back", s.readBack(script, draw))
	}
	for _, setup := range s.Items {
		if setup.Name == script.Undoes && setup.Listing != nil {
			flags = slices.Concat(flags, []string{"--gone", "--setup", setup.Listing.ID}, Flags("--setup-input", draw.all(setup.Inputs)))
		}
	}
	return flags
}

// readBack returns the id of the listed read that a write's script names, or else its page.
func (s *Shelf) readBack(script Script, draw drawing) string {
	for _, read := range s.Items {
		if read.Name == script.ReadBack && read.Listing != nil {
			return read.Listing.ID
		}
	}
	return draw.text(script.ReadBack)
}
