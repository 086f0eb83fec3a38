package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const maxChains, maxChainBytes = 200, 256 << 10

// ErrNoChain means that no chain is saved under that name.
var ErrNoChain = errors.New("no chain has that name")

// A Chain is steps that are saved under a name.
type Chain struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps,omitempty"`
	// Inputs are those that a run can give, and Problem says why it cannot run now. Neither is saved.
	Inputs  []string `json:"inputs,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

var chainName = lazyregexp.New(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// chainPath ignores letter case, as some file systems do.
func (r *Runner) chainPath(name string) (string, error) {
	if name = strings.ToLower(name); !chainName().MatchString(name) {
		return "", invalid("a chain's name has up to 64 letters, digits, hyphens and underscores, unlike %.80q", name)
	}
	return r.home.Path("chains", name+".json"), nil
}

// personsMark names the file that keeps a chain's name for the person. Their scripts may run it with a yes given
// beforehand, which must not pass to a model's steps.
func personsMark(chainPath string) string { return chainPath + ".person" }

// SaveChain saves a plan's steps and query, without its inputs, under a name that is free or has the same already.
func (r *Runner) SaveChain(name string, p Plan, caller Caller) (Chain, error) {
	path, err := r.chainPath(name)
	if err != nil {
		return Chain{}, err
	}
	all, err := compileSteps(r.library, p)
	if err != nil {
		return Chain{}, err
	}
	var steps []Step
	for _, s := range all {
		// The person may run the chain, and it can then read any of their files.
		for name := range sharing.LocalInputs(s.entry.Skill, s.Inputs) {
			if input, _ := s.entry.Skill.Input(name); input.Type == skill.TypeFile && !caller.isPerson() {
				return Chain{}, invalid("step %d: %s is a file, so leave it out and give it when the chain is run", s.number, name)
			}
		}
		steps = append(steps, s.Step)
	}
	data, _ := json.MarshalIndent(steps, "", "  ") // They hold only texts and numbers.
	if len(data) > maxChainBytes {
		return Chain{}, invalid("a saved chain has at most %d KiB", maxChainBytes>>10)
	}
	return r.describe(strings.ToLower(name), steps, nil), r.home.Locked("chains", func() error {
		return r.writeChain(name, path, data, caller)
	})
}

func (r *Runner) writeChain(name, path string, data []byte, caller Caller) error {
	saved, absent := os.ReadFile(path)
	_, unmarked := os.Stat(personsMark(path))
	names, err := r.chainNames()
	switch isNew := absent != nil; {
	case err != nil:
		return err
	case !bytes.Equal(saved, data) && unmarked == nil && !caller.isPerson():
		return invalid("the person has saved a chain as %s, and only they can give that name other steps: choose another", name)
	case !isNew && !bytes.Equal(saved, data):
		return invalid("another chain is saved as %s: forget it first, or choose another name", name)
	case isNew && len(names) >= maxChains:
		return invalid("%d chains are saved already: forget some", maxChains)
	case caller.isPerson():
		if err := home.WritePrivate(personsMark(path), nil); err != nil {
			return err
		}
	}
	return home.WritePrivate(path, data)
}

// Chain returns a saved chain's steps.
func (r *Runner) Chain(name string) (steps []Step, _ error) {
	path, err := r.chainPath(name)
	if err != nil {
		return nil, err
	}
	if err := home.ReadJSON(path, &steps); errors.Is(err, fs.ErrNotExist) {
		return nil, r.noChain(name)
	} else if err != nil {
		return nil, fmt.Errorf("the chain's file %s cannot be read: forget the chain, and save it again", path)
	}
	return steps, nil
}

// ForgetChain removes a saved chain. Its skills stay. Only the person frees a name that they have used.
func (r *Runner) ForgetChain(name string, caller Caller) error {
	path, err := r.chainPath(name)
	if err == nil && caller.isPerson() {
		err = os.RemoveAll(personsMark(path))
	}
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return r.noChain(name)
	}
	return err
}

// Chains lists the saved chains by name, also those that cannot run.
func (r *Runner) Chains() ([]Chain, error) {
	names, err := r.chainNames()
	chains := []Chain{}
	for _, name := range names {
		steps, err := r.Chain(name)
		chains = append(chains, r.describe(name, steps, err))
	}
	return chains, err
}

func (r *Runner) describe(name string, steps []Step, unreadable error) Chain {
	chain := Chain{Name: name, Steps: steps}
	inputs, err := r.InputsOf(steps)
	for _, input := range inputs {
		chain.Inputs = append(chain.Inputs, input.Name)
	}
	if unreadable != nil {
		err = unreadable
	}
	if err != nil {
		chain.Problem = err.Error()
	}
	return chain
}

func (r *Runner) chainNames() (names []string, _ error) {
	files, err := os.ReadDir(r.home.Path("chains"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list chains: %w", err)
	}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (r *Runner) noChain(name string) error {
	names, _ := r.chainNames() // The names only help to find the right one.
	return fmt.Errorf("%q: %w. These are saved: %.1000s", name, ErrNoChain, fmt.Sprint(names))
}
