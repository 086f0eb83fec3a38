package products

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A Filing is where a version that has passed its review belongs.
type Filing struct {
	// Skill is the version to list. Unless it is filed, it has no fingerprint that a host could match.
	Skill *skill.Skill
	// Refusal says why the fingerprint that was submitted is not accepted. The version is listed all the same.
	Refusal string
	// Rejection says why the version must not be listed at all.
	Rejection string

	product string
	page    product.Sighting
}

// Plan looks at the site of a version that wallet has submitted, and decides which product it is filed under, if any.
func (s *Service) Plan(ctx context.Context, version *skill.Skill, wallet string) (Filing, error) {
	listed, err := s.listed(ctx, version.ID)
	if err != nil {
		return Filing{}, err
	}
	offered := Filing{Skill: version}
	if version.Product != nil {
		if offered, err = s.vet(ctx, version); err != nil {
			return Filing{}, err
		}
	}
	if listed.keepsFingerprint(offered, wallet) {
		kept := listed.Filing
		kept.Skill, kept.Refusal = withFingerprint(version, listed.Skill.Product), ""
		offered = kept
	}
	if listed.Skill != nil && listed.Skill.Digest() == offered.Skill.Digest() && listed.Skill.Digest() != version.Digest() {
		offered.Rejection = fmt.Sprintf("%s is listed already, and this adds nothing to it", version.ID)
		if offered.Refusal != "" {
			offered.Rejection += ". " + offered.Refusal
		}
	}
	if listed.Skill == nil && offered.product != "" {
		offered.Rejection, err = s.copyOfProven(ctx, offered)
	}
	return offered, err
}

const ownHostAlone = "It is listed for its own host alone, and under no product: "

// maxPageMarks bounds what is stored of a page.
const maxPageMarks = 500

// vet accepts or refuses the fingerprint of a version.
func (s *Service) vet(ctx context.Context, version *skill.Skill) (Filing, error) {
	f, fingerprint := Filing{Skill: version}, *version.Product
	refuse := func(reason string) (Filing, error) {
		f.Skill = withFingerprint(version, nil)
		f.Refusal = ownHostAlone + reason + "."
		return f, nil
	}
	if errors.Is(product.CheckBreadth(fingerprint), product.ErrTooBroad) {
		// It stays in the skill: no host matches it, and it still lets a run refuse a host that names another product.
		return Filing{Skill: version, Refusal: ownHostAlone + "its fingerprint is too broad."}, nil
	}
	if travel.Check(version) != nil {
		return refuse("its requests do not all go to one installation")
	}
	page, err := looker(s.Look).atHome(ctx, version)
	if err != nil {
		return refuse("the market could not read its site's front page as a guest")
	}
	// A match needs only some of the marks, so the others could be another product's, and would capture its hosts.
	fingerprint.Marks = slices.DeleteFunc(slices.Clone(fingerprint.Marks), func(mark string) bool {
		return !slices.Contains(page.Marks, mark)
	})
	if product.Compare(fingerprint, page) != product.Same {
		return refuse("its own site does not show its fingerprint to a guest")
	}
	// The name and version are those that the market saw, whatever the skill says.
	fingerprint.Name, fingerprint.Version = page.Name, page.Version
	f.page, f.Skill = page, withFingerprint(version, &fingerprint)
	known, err := s.sharingMarks(ctx, fingerprint)
	if err != nil {
		return f, err
	}
	if slices.ContainsFunc(known, func(k knownPage) bool { return k.showsTooBroad(fingerprint, page) }) {
		return refuse("its fingerprint is too broad, since another product's pages match it too")
	}
	f.product = newID(fingerprint)
	if at := slices.IndexFunc(known, func(k knownPage) bool { return k.isOf(fingerprint) }); at >= 0 {
		f.product = known[at].product
	}
	return f, nil
}

func withFingerprint(s *skill.Skill, fingerprint *skill.Product) *skill.Skill {
	changed := *s
	changed.Product = fingerprint
	changed.Relabel()
	return &changed
}

// A listedVersion is the current version of a skill. It is zero if the skill is new, or was withdrawn.
type listedVersion struct {
	Filing
	publisher string
}

func (s *Service) listed(ctx context.Context, id string) (l listedVersion, err error) {
	var source []byte
	err = s.DB.QueryRow(ctx, `
		SELECT source, publisher, coalesce(filings.product, ''),
			coalesce(filings.name, ''), coalesce(product_version, ''), page_marks
		FROM skills JOIN versions ON (versions.skill, number) = (id, skills.version)
			LEFT JOIN filings ON (filings.skill, filings.version) = (id, skills.version)
		WHERE id = $1 AND state <> 'withdrawn'`, id).
		Scan(&source, &l.publisher, &l.product, &l.page.Name, &l.page.Version, &l.page.Marks)
	if errors.Is(err, pgx.ErrNoRows) {
		return l, nil
	}
	if err == nil {
		l.Skill, err = skill.Parse(source)
	}
	if err != nil {
		return l, fmt.Errorf("read the filing of %s: %w", id, err)
	}
	return l, nil
}

// keepsFingerprint reports whether the next version of a skill stays filed as l is. Anybody may improve a skill, and that
// must not take it away from its product. So another wallet changes the fingerprint only if the site no longer shows it.
func (l listedVersion) keepsFingerprint(next Filing, wallet string) bool {
	if l.product == "" {
		return false
	}
	inPlace := withFingerprint(next.Skill, l.Skill.Product)
	switch {
	case travel.Home(inPlace) != travel.Home(l.Skill) || travel.Check(inPlace) != nil:
		return false
	case next.product == "":
		return true
	default:
		return wallet != l.publisher && product.Compare(*l.Skill.Product, next.page) == product.Same
	}
}

// Save stores the filing of a version that gets this number. Call it before the version is listed, in the same
// transaction. passed says that the version has just passed on its own site.
func (s *Service) Save(ctx context.Context, tx pgx.Tx, f Filing, number int, passed bool) error {
	if f.product == "" {
		return nil
	}
	if _, err := tx.Exec(ctx, `
		WITH filed AS (
			INSERT INTO filings (skill, version, product, name, marks, origin, product_version, page_marks, filed_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING *)
		INSERT INTO installation_checks (skill, version, origin, product_version, passed, checked_at)
		SELECT skill, version, origin, product_version, true, filed_at FROM filed WHERE $10`,
		f.Skill.ID, number, f.product, f.page.Name, f.Skill.Product.Marks, originOf(f.Skill),
		f.page.Version, f.page.Marks[:min(len(f.page.Marks), maxPageMarks)], s.Now(), passed); err != nil {
		return fmt.Errorf("file %s under its product: %w", f.Skill.ID, err)
	}
	return nil
}

// originOf spells a skill's own origin as its listing does.
func originOf(s *skill.Skill) string { return api.CanonicalOrigin(travel.Home(s).Origin) }
