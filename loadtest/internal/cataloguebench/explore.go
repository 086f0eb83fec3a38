package cataloguebench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An exploration is what `wayfare explore` made of an installation, as a guest who was shown no script.
type exploration struct {
	skills int
	// found holds the names of the scripts whose answer's route one of the skills has.
	found map[string]bool
}

// explore has a new user explore the shelf's installation. If Wayfare cannot, it has found nothing there.
func (b *bench) explore(ctx context.Context, shelf *catalogue.Shelf, dir string) (exploration, error) {
	x := exploration{found: map[string]bool{}}
	explorer, err := b.market.NewCustomer(ctx, filepath.Join(dir, "explorer"))
	if err != nil {
		return x, err
	}
	report, err := catalogue.Ask[struct{ Skills []exploredSkill }](
		ctx, explorer, "", "explore", shelf.Ground.PublicURL, "--pages", strconv.Itoa(b.pages))
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", shelf.Product.Name, err)
	}
	x.skills = len(report.Skills)
	for i, explored := range report.Skills {
		if report.Skills[i].answer, err = answerStep(ctx, explorer, explored.ID, dir); err != nil {
			return x, err
		}
	}
	for _, item := range shelf.Items {
		// A guest may read the same address and see less.
		if x.skills == 0 || item.Listing == nil || item.SignsIn || item.Writes() {
			continue
		}
		taught, err := answerStep(ctx, shelf.Seller, item.Skill, dir)
		if err != nil {
			return x, err
		}
		x.found[item.Name] = slices.ContainsFunc(report.Skills, func(e exploredSkill) bool { return e.hasRouteOf(taught) })
	}
	return x, nil
}

// answerStep returns the request that gives the answer of one of a user's skills.
func answerStep(ctx context.Context, u catalogue.User, id, dir string) (skill.Step, error) {
	out := filepath.Join(dir, "exports", filepath.Base(u.Wallet), id)
	if err := u.Do(ctx, "", "export", id, "--keep", "all", "--out", out); err != nil {
		return skill.Step{}, err
	}
	files, _ := filepath.Glob(filepath.Join(out, "*", "skill.yaml")) // A bad pattern finds no file.
	if len(files) != 1 {
		return skill.Step{}, fmt.Errorf("the export of %s has %d skills", id, len(files))
	}
	text, err := os.ReadFile(files[0])
	if err != nil {
		return skill.Step{}, err
	}
	s, err := skill.Parse(text)
	if err != nil {
		return skill.Step{}, err
	}
	return s.Steps[len(s.Steps)-1], nil
}

type exploredSkill struct {
	ID     string
	Probe  map[string]string
	answer skill.Step
}

// hasRouteOf reports whether the skill asks what a taught request does. They have the same path and the same
// variables, except that the explored one may leave open a value that the script fixes, such as the only repository.
func (e exploredSkill) hasRouteOf(taught skill.Step) bool {
	ours, theirs := routeParts(e.answer), routeParts(taught)
	isAsked := slices.ContainsFunc(taught.Query, func(p skill.Pair) bool { return isVariable(p.Value) })
	for name, value := range theirs {
		// A form sends its other fields' defaults along with a search. With no search, they are what is asked.
		if _, has := ours[name]; !has && (isVariable(value) || !isAsked || strings.HasPrefix(name, "/")) {
			return false
		}
	}
	for name, value := range ours {
		fixed, has := theirs[name]
		switch {
		case isVariable(fixed):
			if !isVariable(value) {
				return false
			}
		case has || isVariable(value) || !isAsked || strings.HasPrefix(name, "/"):
			if !has || e.probed(value) != fixed {
				return false
			}
		}
	}
	return e.answer.Method == taught.Method
}

func (e exploredSkill) probed(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string { return cmp.Or(e.Probe[ref.Name], ref.String()) })
}

func isVariable(text string) bool { return len(template.Refs(text)) > 0 }

// routeParts returns a request's segments as /1, /2 and so on, and its parameters by name. Empty ones choose nothing.
func routeParts(step skill.Step) map[string]string {
	parts := map[string]string{}
	for _, p := range step.Parameters() {
		switch {
		case p.Value == "" || p.Place == skill.InHeader:
		case p.Place == skill.InPath:
			parts["/"+p.Name] = p.Value
		default:
			parts[string(p.Place)+" "+p.Name] = p.Value
		}
	}
	return parts
}
