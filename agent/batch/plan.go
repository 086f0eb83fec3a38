package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// The limits of one batch.
const (
	// MaxItems counts the calls of all its steps.
	MaxItems = 1000
	MaxSteps = 20

	maxInputBytes  = 4 << 20
	maxResultBytes = 24 << 20
)

// A Plan is what a batch is asked to do.
type Plan struct {
	Steps []Step `json:"steps"`
	// Each has the inputs that differ from one run of the steps to the next. Without it, they run once.
	Each []map[string]string `json:"each,omitempty"`
	// Inputs are those that every run has, unless Each says otherwise.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Query is for the last steps, which feed no other.
	Query rows.Query `json:"query,omitzero"`
	// Pages is for the first steps, which no other feeds.
	Pages  int    `json:"pages,omitempty"`
	SaveTo string `json:"save_to,omitempty"`
	// Site is the installation for the steps that name none.
	Site library.Site `json:"site,omitzero"`
}

// A Step is one skill of a plan.
type Step struct {
	Skill string `json:"skill"`
	// Site is the address of the installation on which it runs, if that is not the skill's own.
	Site string `json:"site,omitempty"`
	// Inputs are fixed, whatever the caller gives.
	Inputs map[string]string `json:"inputs,omitempty"`
	// From gives an input a field of the step before, "step1.FIELD" of an earlier one, or "input.NAME" of the caller's.
	// The step runs once for each row that has its fields.
	From map[string]string `json:"from,omitempty"`
	// Query chooses the rows that are shown, or that feed later steps.
	rows.Query
}

func (p Plan) siteOf(step Step) library.Site {
	if step.Site == "" {
		return p.Site
	}
	return library.Site{Address: step.Site, ByPerson: p.Site.ByPerson && step.Site == p.Site.Address}
}

// fromCaller stands where a step's number would, for the caller's own inputs. Steps are numbered from 1.
const fromCaller = 0

// A source is where an input gets its value.
type source struct {
	step int
	name string
}

func (s source) String() string { return fmt.Sprintf("step%d.%s", s.step, s.name) }

var sourceSyntax = lazyregexp.New(`(?s)^(?:step(\d{1,3})|input)\.(.+)$`)

func parseSource(text string, step int) (source, error) {
	parts := sourceSyntax().FindStringSubmatch(text)
	if parts != nil && parts[1] == "" {
		return source{fromCaller, parts[2]}, nil
	}
	from := source{step - 1, text}
	if parts != nil {
		from.step, _ = strconv.Atoi(parts[1]) // It is up to three digits.
		from.name = parts[2]
	}
	if from.step < 1 || from.step >= step || from.name == "" {
		return from, fmt.Errorf("from %.80q names no field of an earlier step", text)
	}
	return from, nil
}

// A stage is a step, with its skill and the source of each input that is not fixed.
type stage struct {
	Step
	number int
	entry  library.Entry
	// parent is the step whose rows this one runs over, or fromCaller.
	parent  int
	sources map[string]source
	feeds   bool
}

type stages []*stage

func (all stages) numbered(step int) *stage { return all[step-1] }

// descends reports whether a step is ancestor, or is fed by it through any others.
func (all stages) descends(step, ancestor int) bool {
	for step > ancestor {
		step = all.numbered(step).parent
	}
	return step == ancestor
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", home.ErrInvalid, fmt.Sprintf(format, args...))
}

// compileSteps finds each step's skill and the step that feeds it. It checks all that does not depend on the caller's
// inputs.
func compileSteps(lib *library.Library, p Plan) (all stages, _ error) {
	if len(p.Steps) == 0 || len(p.Steps) > MaxSteps {
		return nil, invalid("a batch has from 1 to %d steps", MaxSteps)
	}
	if err := p.Query.Check(); err != nil {
		return nil, invalid("%v", err)
	}
	if p.Site.Address != "" && !slices.ContainsFunc(p.Steps, func(step Step) bool { return p.siteOf(step) == p.Site }) {
		return nil, invalid("every step names a site of its own, so none would run on %.200q", p.Site.Address)
	}
	for i, step := range p.Steps {
		site := p.siteOf(step)
		step.Site = site.Address
		entry, err := lib.GetAt(step.Skill, site)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, lib.WithNearIDs(step.Skill, err))
		}
		s := &stage{Step: step, number: i + 1, entry: entry, sources: map[string]source{}}
		all = append(all, s)
		if err := cmp.Or(step.Check(), all.connect(s)); err != nil {
			return nil, invalid("step %d: %v", s.number, err)
		}
	}
	for _, s := range all {
		if !s.feeds {
			s.Query = p.Query.Over(s.Query)
		}
	}
	return all, nil
}

func (all stages) connect(s *stage) error {
	for _, name := range slices.Sorted(maps.Keys(s.From)) {
		from, err := parseSource(s.From[name], s.number)
		input, takes := s.entry.Skill.Input(name)
		_, fixed := s.Inputs[name]
		switch {
		case err != nil:
			return err
		case !takes:
			return fmt.Errorf("the skill has no input %q; it takes: %s", name, inputNames(s.entry.Skill))
		case fixed:
			return fmt.Errorf("%s is in both inputs and from", name)
		case input.Type == skill.TypeFile && from.step != fromCaller:
			return fmt.Errorf("%s is a file, and no site's answer may choose which file is uploaded", name)
		}
		s.sources[name], s.parent = from, max(s.parent, from.step)
	}
	for _, from := range s.sources {
		if from.step == fromCaller {
			continue
		}
		if !all.descends(s.parent, from.step) {
			return fmt.Errorf("step %d does not feed step %d, so nothing says which of their rows belong together", from.step, s.parent)
		}
		all.numbered(from.step).feeds = true
	}
	return nil
}

func inputNames(s *skill.Skill) string {
	var names []string
	for _, input := range s.Inputs {
		names = append(names, input.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// isOpen reports whether nothing in the step gives this input a value.
func (s *stage) isOpen(name string) bool {
	_, fixed := s.Inputs[name]
	_, fed := s.From[name]
	return !fixed && !fed
}

// takersOf returns the steps to which a caller's input goes by its name alone: the first steps that have it, or else
// the later ones. An id for the first site is not taken for the second site's id.
func (all stages) takersOf(name string) (takers stages) {
	var later stages
	for _, s := range all {
		_, takes := s.entry.Skill.Input(name)
		switch {
		case !takes || !s.isOpen(name):
		case s.parent == fromCaller:
			takers = append(takers, s)
		default:
			later = append(later, s)
		}
	}
	if len(takers) == 0 && len(later) == 1 {
		return later
	}
	return takers
}

// route gives each of the caller's inputs to its steps. One that would go nowhere is an error.
func (all stages) route(name string) error {
	takers := all.takersOf(name)
	if only := all[0]; len(all) == 1 && only.isOpen(name) && !all.mention(name) {
		// The skill itself checks the name, which may also be that of a choice.
		takers = all
	}
	for _, s := range takers {
		s.sources[name] = source{fromCaller, name}
	}
	if len(takers) == 0 && !all.mention(name) {
		return invalid("no one step takes the input %.80q. To give it to a step, add to its from: {\"ITS_INPUT\": %.90q}",
			name, "input."+name)
	}
	return nil
}

func (all stages) mention(name string) bool {
	return slices.ContainsFunc(all, func(s *stage) bool {
		return slices.Contains(slices.Collect(maps.Values(s.From)), "input."+name)
	})
}

// compile is compileSteps, and also routes the caller's inputs.
func compile(lib *library.Library, p Plan) (stages, error) {
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	all, err := compileSteps(lib, p)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, inputs := range append(slices.Clone(p.Each), p.Inputs) {
		maps.Copy(names, inputs)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err := all.route(name); err != nil {
			return nil, err
		}
	}
	for _, s := range all {
		for _, from := range s.sources {
			if _, given := names[from.name]; from.step == fromCaller && !given {
				return nil, invalid("step %d needs the input %q", s.number, from.name)
			}
		}
	}
	return all, nil
}

func (p Plan) checkSize() error {
	bytes := sizeOf(p.Inputs) * max(len(p.Each), 1)
	for _, inputs := range p.Each {
		bytes += sizeOf(inputs)
	}
	for _, step := range p.Steps {
		bytes += sizeOf(step.Inputs) * max(len(p.Each), 1)
	}
	switch {
	case p.Each != nil && len(p.Each) == 0:
		return invalid("the list of inputs is empty")
	case len(p.Each) > MaxItems:
		return invalid("the list has %d sets of inputs, and a batch makes at most %d calls", len(p.Each), MaxItems)
	case bytes > maxInputBytes:
		return invalid("the calls of a batch have at most %d MiB of inputs", maxInputBytes>>20)
	case p.Pages < 0 || p.Pages > replay.MaxPages:
		return invalid("pages must be from 1 to %d", replay.MaxPages)
	}
	return nil
}

func sizeOf(inputs map[string]string) (bytes int) {
	for name, value := range inputs {
		bytes += len(name) + len(value)
	}
	return bytes
}

// given returns the caller's value of an input, for one run of the steps. Runs are numbered from 1.
func (p Plan) given(run int, name string) (string, bool) {
	if run <= len(p.Each) {
		if value, ok := p.Each[run-1][name]; ok {
			return value, true
		}
	}
	value, ok := p.Inputs[name]
	return value, ok
}

// InputsOf returns the inputs that a caller can give to some steps.
func (r *Runner) InputsOf(steps []Step) ([]skill.Input, error) {
	return r.InputsAt(steps, library.Site{})
}

// InputsAt is InputsOf for steps that run on another installation, where they may need more.
func (r *Runner) InputsAt(steps []Step, site library.Site) ([]skill.Input, error) {
	all, err := compileSteps(r.library, Plan{Steps: steps, Site: site})
	var open []skill.Input
	for _, s := range all {
		for _, input := range s.entry.Skill.Inputs {
			from, fed := s.sources[input.Name]
			switch {
			case fed && from.step == fromCaller:
				input.Name, input.Required = from.name, true
			case !slices.Contains(all.takersOf(input.Name), s):
				continue
			}
			if !slices.ContainsFunc(open, func(other skill.Input) bool { return other.Name == input.Name }) {
				open = append(open, input)
			}
		}
	}
	return open, err
}
