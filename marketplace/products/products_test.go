package products_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

const findStock = "Find stock by name"

type shelf struct {
	*testmarket.Market
	t      *testing.T
	seller *testmarket.Buyer
}

func newShelf(t *testing.T) shelf {
	t.Parallel()
	m := testmarket.New(t)
	return shelf{m, t, m.Buyer(usdc.Dollar)}
}

func (s shelf) quillmark(version, prefix string) *testmarket.Installation {
	return s.Install(testmarket.ProductHead("Quillmark", version, prefix), prefix, "release "+version)
}

func (s shelf) list(offered *skill.Skill) api.Submission {
	s.t.Helper()
	submission := s.Publish(s.seller, offered, map[string]string{"word": "rope"})
	require.Equal(s.t, api.SubmissionListed, submission.State, submission.Reason)
	return submission
}

func (s shelf) listing(id string) api.Listing {
	listing, err := s.seller.Listing(s.t.Context(), id)
	require.NoError(s.t, err)
	return listing
}

func (s shelf) products() api.ProductList {
	list, err := s.seller.Products(s.t.Context(), api.ProductList{})
	require.NoError(s.t, err)
	return list
}

func (s shelf) found(request api.SearchRequest) (ids []string) {
	request.Query = findStock
	found, _, err := s.seller.Search(s.t.Context(), request, api.AnyPrice)
	require.NoError(s.t, err)
	for _, result := range found.Results {
		ids = append(ids, result.ID)
	}
	return ids
}

func (s shelf) sweep(times int) {
	for range times {
		s.Wait(7 * time.Hour)
		s.Sweep()
	}
	s.Wait(time.Duration(times) * -7 * time.Hour) // The wallets sign with the real time.
}

func TestTwoInstallationsAreFiledUnderOneProduct(t *testing.T) {
	s := newShelf(t)
	first := s.list(s.quillmark("1.2", "").Skill(findStock)).Listing
	second := s.list(s.quillmark("2.0", "/shop").Skill(findStock)).Listing
	other := s.list(s.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Ann").Skill(findStock)).Listing
	require.Equal(t, first.Product.ID, second.Product.ID)
	require.NotEqual(t, first.Product.ID, other.Product.ID)
	require.Equal(t, "Quillmark", first.Product.Name)
	require.Equal(t, []api.VersionHealth{{Version: "2.0", Passing: 1}}, second.Product.Health)

	list := s.products()
	require.Len(t, list.Products, 2)
	require.True(t, list.HasSite(first.Site))
	require.False(t, list.HasSite("example.com"))
	unchanged, err := s.Catalog.Products(t.Context(), list.Tag)
	require.NoError(t, err)
	require.Equal(t, api.ProductList{Tag: list.Tag, Unchanged: true}, unchanged)

	both := []string{first.ID, second.ID}
	require.ElementsMatch(t, both, s.found(api.SearchRequest{Products: []string{first.Product.ID}}))
	require.ElementsMatch(t, append(both, other.ID), s.found(api.SearchRequest{Products: []string{first.Product.ID}, Site: other.Site}))
	for query, want := range map[api.SkillsQuery]int{{Product: first.Product.ID}: 2, {Site: other.Origin}: 1} {
		page, err := s.seller.Skills(t.Context(), query)
		require.NoError(t, err)
		require.Len(t, page.Skills, want)
	}
	for _, bad := range []api.SkillsQuery{{}, {Product: "Quillmark"}, {Site: "a.com", Product: first.Product.ID}} {
		_, err := s.seller.Skills(t.Context(), bad)
		require.True(t, api.IsRefusal(err), bad)
	}
}

// widget is enough to pass for a product, though two products have it on their pages.
const widget = `<script src="/vendor/zorblax/zorblax-loader.js"></script><script src="/vendor/quuxify/quuxify-panel.js"></script>
	<link rel="stylesheet" href="/vendor/frobnik/frobnik-skin.css"><script src="/vendor/wumpet/wumpet-menu.js"></script>
	<script>window.zorblaxConfig = {}; window.quuxifyState = {}</script><meta name="frobnik-token" content="x">`

func TestARefusedFingerprintLeavesTheSkillToItsOwnHost(t *testing.T) {
	s := newShelf(t)
	tallybook := s.Install(testmarket.ProductHead("Tallybook", "3", "")+widget, "", "Ann").Skill(findStock)
	tallybook.Product = s.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Ann").Skill(findStock).Product
	s.list(tallybook)
	shared := s.Install(widget, "", "nobody").Skill(findStock).Product
	require.NoError(t, product.CheckBreadth(*shared))

	for why, fingerprint := range map[string]*skill.Product{
		"its fingerprint is too broad.":              {Marks: []string{"asset:/js/jquery.min.js"}},
		"another product's pages match it too":       shared,
		"its own site does not show its fingerprint": tallybook.Product,
	} {
		offered := s.Install(testmarket.ProductHead("Quillmark", "1", "")+widget, "", "Bob").Skill(findStock)
		offered.Product = fingerprint
		submission := s.list(offered)
		require.Contains(t, submission.Reason, why)
		require.Nil(t, submission.Listing.Product)
		require.Equal(t, []string{submission.Skill}, s.found(api.SearchRequest{Site: offered.Site}))

		source, err := s.seller.Source(t.Context(), submission.Skill)
		require.NoError(t, err)
		sold, err := skill.Parse([]byte(source.YAML))
		require.NoError(t, err)
		require.True(t, sold.Product == nil || product.CheckBreadth(*sold.Product) != nil, "no host can match what is sold")
	}
	require.Len(t, s.products().Products, 1)
}

func TestASquatterNeitherBlocksNorRenamesNorCapturesAProduct(t *testing.T) {
	s := newShelf(t)
	genuine := testmarket.ProductHead("Quillmark", "1.2", "")
	// One page shows the real product beside the squatter's own marks, and one claims another name for it.
	hybrid := s.Install(genuine+widget, "", "Mal").Skill(findStock)
	hybrid.Product = s.Install(widget, "", "Mal").Skill(findStock).Product
	s.list(hybrid)
	renamed := s.Install(genuine, "", "Mal").Skill(findStock)
	renamed.Product.Name = "Malware Inc"
	shown := renamed.Product.Marks
	renamed.Product.Marks = slices.Concat(shown, hybrid.Product.Marks)
	require.Equal(t, shown, s.list(renamed).Listing.Product.Marks, "marks that its site does not show are dropped")

	honest := s.list(s.quillmark("1.2", "").Skill(findStock))
	require.Empty(t, honest.Reason)
	require.Equal(t, "Quillmark", honest.Listing.Product.Name)
	fingerprint := honest.Listing.Product.Fingerprint()
	require.NotContains(t, strings.Join(fingerprint.Marks, " "), "zorblax")

	require.NoError(t, s.Trust.Moderate(t.Context(), trust.Order{Action: trust.TakeDown, Skill: renamed.ID, Reason: "Spam.", Actor: "admin"}))
	require.Nil(t, s.listing(renamed.ID).Product)
	matching := s.products().Matching(product.Sighting{Name: "Quillmark", Marks: fingerprint.Marks})
	require.Equal(t, []string{honest.Skill}, s.found(api.SearchRequest{Products: matching}))
}

func TestAnotherWalletsVersionKeepsTheSkillUnderItsProduct(t *testing.T) {
	s := newShelf(t)
	site := s.quillmark("1.2", "")
	listed := s.list(site.Skill(findStock)).Listing
	for _, fingerprint := range []*skill.Product{nil, s.Install(widget, "", "Mal").Skill(findStock).Product} {
		next := site.Skill("Find stock by its name")
		next.Product = fingerprint
		filing, err := s.Reviewer.Products.Plan(t.Context(), next, "a stranger")
		require.NoError(t, err)
		require.Equal(t, listed.Product.Marks, filing.Skill.Product.Marks)
	}
}

func TestOnlyASkillFromAVouchedGroundKeepsItsCopiesOut(t *testing.T) {
	s := newShelf(t)
	s.list(s.quillmark("1.2", "").Skill(findStock))
	ground := s.quillmark("1.2", "")
	s.VouchFor(ground)
	original := s.list(ground.Skill(findStock))

	copied := s.Publish(s.Buyer(0), s.quillmark("2.0", "/shop").Skill("Look goods up"), map[string]string{"word": "rope"})
	require.Equal(t, api.SubmissionRejected, copied.State)
	require.Contains(t, copied.Reason, original.Skill)
	s.list(s.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Ann").Skill(findStock))
}

func TestASkillIsDisabledOnlyIfItFailsOnEveryVersion(t *testing.T) {
	s := newShelf(t)
	home, older, liar := s.quillmark("2.0", "/shop"), s.quillmark("1.2", ""), s.quillmark("0.9", "")
	s.VouchFor(older)
	s.OfferGround(liar)
	id := s.list(home.Skill(findStock)).Skill

	home.Changed.Store(true)
	for range 6 {
		s.Wait(7 * time.Hour)
		s.Sweep()
	}
	listing := s.listing(id)
	require.Equal(t, api.SkillDeprecated, listing.Health.State)
	require.Equal(t, []api.VersionHealth{{Version: "1.2", Passing: 1}, {Version: "2.0", Failing: 1}}, listing.Product.Health)

	older.Changed.Store(true)
	s.Wait(7 * time.Hour)
	s.Sweep()
	require.Equal(t, api.SkillDisabled, s.listing(id).Health.State)
}

func TestReportsFromOtherInstallationsCountOnlyForTheirVersion(t *testing.T) {
	s := newShelf(t)
	before := *s.list(s.quillmark("2.0", "").Skill(findStock)).Listing
	for i, version := range slices.Concat(slices.Repeat([]string{"1.0"}, 3), slices.Repeat([]string{"2.0"}, 3)) {
		require.Equal(t, i >= 3, s.listing(before.ID).Product.On("1.0").Fails())
		buyer := s.Buyer(usdc.Dollar)
		_, _, err := buyer.Install(t.Context(), before.ID, api.AnyPrice)
		require.NoError(t, err)
		_, err = buyer.Feedback(t.Context(), before.ID, api.Feedback{Worked: new(false), Elsewhere: true, ProductVersion: "<b>"})
		require.True(t, api.IsRefusal(err))
		receipt, err := buyer.Feedback(t.Context(), before.ID, api.Feedback{Worked: new(false), Elsewhere: true, ProductVersion: version})
		require.NoError(t, err)
		require.True(t, receipt.Counted)
	}
	after := s.listing(before.ID)
	require.False(t, after.Product.On("2.0").Fails(), "the market's own check outweighs reports")
	require.Equal(t, before.Health, after.Health)
}

func TestADelistedSiteTakesOnlyWhatNoOtherGroundProves(t *testing.T) {
	s := newShelf(t)
	home, ground := s.quillmark("2.0", ""), s.quillmark("1.2", "")
	alone := s.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Ann")
	s.VouchFor(ground)
	travelling, bespoke := s.list(home.Skill(findStock)).Listing, s.list(alone.Skill(findStock)).Listing
	owners := []*testmarket.Buyer{s.Own(home), s.Own(alone)}
	s.sweep(1)
	for i, site := range []*testmarket.Installation{home, alone} {
		_, err := owners[i].AsSiteOwner().SetDelisted(t.Context(), site.Origin, true)
		require.NoError(t, err)
	}

	require.Empty(t, s.found(api.SearchRequest{Site: travelling.Site}))
	require.Equal(t, []string{travelling.ID}, s.found(api.SearchRequest{Products: []string{travelling.Product.ID, bespoke.Product.ID}}))
	require.False(t, s.products().HasSite(travelling.Site))
	buyer := s.Buyer(usdc.Dollar)
	_, _, err := buyer.Install(t.Context(), bespoke.ID, api.AnyPrice)
	require.ErrorContains(t, err, "delisted")
	_, _, err = buyer.Install(t.Context(), travelling.ID, api.AnyPrice)
	require.NoError(t, err)

	s.Wait(8 * 24 * time.Hour)
	s.Sweep()
	require.Equal(t, api.SkillActive, s.listing(travelling.ID).Health.State, "the other ground's checks keep it verified")
}

func TestAPurgeLeavesNothingOfAFingerprint(t *testing.T) {
	s := newShelf(t)
	id := s.list(s.quillmark("2.0", "").Skill(findStock)).Skill
	require.NotEmpty(t, s.ColumnsHolding("uillmark"))
	_, err := s.Purges.ByAdmin(t.Context(), testmarket.Operator, api.PurgeRequest{Skill: id})
	require.NoError(t, err)
	require.Empty(t, s.ColumnsHolding("uillmark"))
	require.Empty(t, s.products().Products)
}

func TestACurrentTagIsAnsweredWithoutReadingTheSkills(t *testing.T) {
	s := newShelf(t)
	first, second := s.quillmark("1.2", ""), s.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Ann")
	s.list(first.Skill(findStock))
	tag := s.products().Tag
	requireChanged := func(names ...string) {
		t.Helper()
		list, err := s.Catalog.Products(t.Context(), tag)
		require.NoError(t, err)
		var listed []string
		for _, p := range list.Products {
			listed = append(listed, p.Name)
		}
		require.Equal(t, names, listed)
		tag = list.Tag
	}
	s.list(second.Skill(findStock))
	requireChanged("Quillmark", "Tallybook")
	s.VouchFor(second)
	requireChanged("Tallybook", "Quillmark")

	// Any read of the skills would wait for this lock.
	tx, err := s.Catalog.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `LOCK skills, filings`)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	list, err := s.Catalog.Products(ctx, tag)
	require.NoError(t, err)
	require.True(t, list.Unchanged)

	_, err = tx.Exec(t.Context(), `UPDATE skills SET state = 'disabled' WHERE origin = $1`, first.Origin)
	require.NoError(t, err)
	require.NoError(t, tx.Commit(t.Context()))
	requireChanged("Tallybook")
}
