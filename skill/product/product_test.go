package product_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/product"
)

func TestADeepPageOfOneInstallationRecognisesTheFrontPageOfAnother(t *testing.T) {
	for kind, a := range applications {
		t.Run(kind, func(t *testing.T) {
			for _, sites := range [][2]site{{harbour, valley}, {valley, harbour}} {
				home, other := sites[0], sites[1]
				p, seen := product.Propose(a.deepPage(home)), product.See(a.frontPage(other))
				require.NotNil(t, p)
				require.Equal(t, product.Same, product.Compare(*p, seen), "%v\n%v", p, seen)
				require.True(t, product.Alike(*p, *product.Propose(a.frontPage(other))))
				require.Equal(t, a.name, p.Name)
				require.Equal(t, a.showsVersion, seen.Version == other.version, seen.Version)

				homePrefix, prefix, ok := product.Locate(*p, seen)
				require.True(t, ok)
				require.Equal(t, []string{home.prefix, other.prefix}, []string{homePrefix, prefix})
				rebased := product.Rebase(*p, homePrefix)
				require.Equal(t, product.Same, product.Compare(rebased, seen))
				requireLacks(t, rebased.Marks, "tools", "quayside", "oberau", "mooring", "diesel", home.hash)
			}
		})
	}
}

func TestAssetsUnderARecordsAddressStillShowTheProduct(t *testing.T) {
	page := func(address, title, folder string) *extract.Doc {
		return served(http.StatusOK, address, `<title>`+title+`</title><link rel=stylesheet href="`+folder+
			`/static/style-vellum.css"><script src="`+folder+`/static/quillforge.js"></script><h1>`+title+`</h1><p id=hint>`+strings.Repeat("A change was made. ", 30)+`</p>`)
	}
	p := product.Sketch(product.Recorded{Guest: []*extract.Doc{page("https://one.example/ravnholt/log", "ravnholt: log", "/ravnholt")}})
	require.Contains(t, p.Marks, "asset:/static/quillforge.js")
	requireLacks(t, p, "ravnholt")
	require.NotEqual(t, product.Other, product.Compare(*p, product.See(page("https://two.example/", "Quillforge projects", ""))))
}

func requireLacks(t *testing.T, value any, texts ...string) {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	for _, text := range texts {
		require.NotContains(t, strings.ToLower(string(encoded)), text)
	}
}

func TestTwoProductsAreOtherToEachOther(t *testing.T) {
	for ourKind, ours := range applications {
		p := product.Propose(ours.deepPage(harbour))
		for theirKind, theirs := range applications {
			if ourKind != theirKind {
				require.Equal(t, product.Other, product.Compare(*p, product.See(theirs.frontPage(harbour))), "%s, %s", ourKind, theirKind)
			}
		}
		require.Equal(t, product.Other, product.Compare(*p, product.See(frameworks["Next.js"].frontPage(harbour))), ourKind)
	}
}

func TestAFrameworkIsNoProduct(t *testing.T) {
	unrelated := valley
	unrelated.prefix = ""
	for kind, f := range frameworks {
		t.Run(kind, func(t *testing.T) {
			require.Nil(t, product.Propose(f.frontPage(harbour)))
			sketch := product.Sketch(product.Recorded{Guest: []*extract.Doc{f.frontPage(harbour)}})
			require.ErrorIs(t, product.CheckBreadth(*sketch), product.ErrTooBroad)
			require.Equal(t, product.Unsure, product.Compare(*sketch, product.See(f.frontPage(unrelated))))
			named := product.See(applications["a credit and a cookie"].frontPage(harbour))
			require.Equal(t, product.Other, product.Compare(*sketch, named))
		})
	}
}

func TestAWrittenFingerprintOfSharedMarksIsTooBroad(t *testing.T) {
	for _, marks := range []string{
		"generator:hugo", "generator:app", "name:django cookie:csrftoken asset:/static/admin/css/base.css", "madeup:gizmo other:widgetry",
		"id:root id:app id:header id:footer id:main asset:/assets/index.js title:login", "cookie:zorp cookie:blix header:x-zorp header:x-blix",
	} {
		require.ErrorIs(t, product.CheckBreadth(skill.Product{Marks: strings.Fields(marks)}), product.ErrTooBroad, marks)
	}
}

func TestAResponseThatShowsLittleRulesNothingOut(t *testing.T) {
	const address = "https://three.example/"
	gateway := `<html><title>Wardgate</title><meta name=generator content="Wardgate 2.1"><script src="/wardgate/ui.js"></script>`
	data := served(http.StatusOK, address, `{"title": "<html>"}`)
	data.Header.Set("Content-Type", "application/json")
	for kind, doc := range map[string]*extract.Doc{
		"a proxy's error":   served(http.StatusBadGateway, address, `<html><title>502 Bad Gateway</title><center>nginx</center>`),
		"a gateway's page":  served(http.StatusForbidden, address, gateway),
		"a sign-on service": served(http.StatusOK, address+"auth?client_id=wiki", gateway),
		"a bare 401":        served(http.StatusUnauthorized, address, "Unauthorized"),
		"JSON":              data,
		"a plain page":      served(http.StatusOK, address, `<html><title>Hafenordnung</title><link rel=stylesheet href=/print.css><div id=ordnung>Text</div>`),
		"maintenance":       served(http.StatusOK, address, `<html><title>Under maintenance</title><script src=/reload.js></script>`),
	} {
		for _, a := range applications {
			require.Equal(t, product.Unsure, product.Compare(*product.Propose(a.deepPage(harbour)), product.See(doc)), kind)
		}
	}
	require.Equal(t, product.Unsure, product.Compare(skill.Product{}, product.See(served(http.StatusOK, address, gateway))))
}

func TestAForkUnderAnotherNameIsNeitherTheSameNorPlainlyOther(t *testing.T) {
	original := applications["a credit and a cookie"]
	fork := original
	fork.foot = `<footer>Powered by Forkwell</footer>`
	require.Equal(t, product.Unsure, product.Compare(*product.Propose(original.deepPage(harbour)), product.See(fork.frontPage(harbour))))
}

func TestASignedInPageGivesNothingOfItsAccount(t *testing.T) {
	a := applications["a credit and a cookie"]
	a.head += `<link rel=stylesheet href="/themes/solveig/custom.css"><meta name=author content=Solveig>`
	a.headers = []string{a.headers[0], "Set-Cookie: solveig_prefs=1"}
	page := a.page(harbour, "/", `<div id=solveig-panel></div><div id=payment-is-overdue></div><p>Powered by Falconproject</p>`)
	p := product.Sketch(product.Recorded{SignedIn: []*extract.Doc{page}})
	requireLacks(t, p, "solveig", "overdue", "falcon", harbour.version)
	require.Equal(t, product.Same, product.Compare(*p, product.See(applications["a credit and a cookie"].frontPage(valley))))
}

func TestMarksThatRepeatTheSitesDataOrAddressAreLeftOut(t *testing.T) {
	a := applications["a generator, and a theme with its own files"]
	a.head += `<script>window.zenithcorpConfig = {}</script><link rel=stylesheet href="/css/quayside.css"><script src="/js/solveig.js"></script>`
	at := harbour
	at.origin, at.version = "https://wiki.zenithcorp.example", "1.4.2+zenithcorp.3"
	p := product.Sketch(product.Recorded{
		Guest:     []*extract.Doc{a.page(at, "/", `<section id=layoffs-plan><h2>Layoffs plan</h2></section>`)},
		IsPrivate: func(text string) bool { return strings.Contains(text, "solveig") },
	})
	requireLacks(t, p, "zenithcorp", "quayside", "layoffs", "solveig")
	require.Equal(t, "1.4.2", p.Version)
}

func FuzzAnyPageGivesAValidFingerprint(f *testing.F) {
	for _, a := range applications {
		f.Add(string(a.deepPage(valley).Body))
	}
	f.Add(`<html><base href="//"><script src="/"></script><script src="/.min."></script><title>A1B2 İİİİ</title><footer>powered by`)
	f.Fuzz(func(t *testing.T, body string) {
		page := served(http.StatusOK, valley.origin+valley.prefix+"/", body)
		p := product.Sketch(product.Recorded{Guest: []*extract.Doc{page}})
		if p == nil {
			return
		}
		require.LessOrEqual(t, len(p.Marks), skill.MaxMarks)
		for _, mark := range p.Marks {
			require.True(t, skill.IsMark(mark), mark)
		}
		require.True(t, skill.IsPathPrefix(p.Prefix) && (p.Name == "" || skill.IsProductName(p.Name)), p)
		require.NotEqual(t, product.Other, product.Compare(*p, product.See(page)))
	})
}

func TestALinkToItsMakersNamesAProductWhoseCodeSaysSoToo(t *testing.T) {
	const link = `<nav><a href="https://code.example/vellumo/vellumo">Vellumo docs</a> <a href="https://zorbix.example">Zorbix</a></nav>`
	page := func(code string) *extract.Doc {
		return served(http.StatusOK, "https://one.example/", `<html><title>Harbour works</title>`+code+link)
	}
	require.Equal(t, "Vellumo", product.See(page(`<script>open("help", "VellumoHelp")</script>`)).Name)
	withCookie := page("")
	require.Empty(t, product.See(withCookie).Name)
	withCookie.Header.Set("Set-Cookie", "vellumo=1")
	require.Equal(t, "Vellumo", product.See(withCookie).Name)
	other := product.Propose(applications["a credit and a cookie"].frontPage(harbour))
	require.Equal(t, product.Other, product.Compare(*other, product.See(page(`<script>open("help", "VellumoHelp")</script>`))))
}

func TestARecordsKeyIsNoMark(t *testing.T) {
	page := served(http.StatusOK, "https://one.example/", `<html><title>Links</title><div id=vellumo-frame>
		<div id=QzlUxa></div><a href="/entry/QzlUxa">Permalink</a>
		<div id=note-wexbury></div><a href="?show=wexbury">Show</a><div id=ottoline data-key=ottoline></div>
		<div class=card id=quince></div><div class=card id=medlar></div><div class=card id=damson></div>
		<form><input type=checkbox name=sloe><input type=checkbox name=gage><input type=checkbox name=bullace></form></div>`)
	require.Equal(t, []string{"id:vellumo-frame"}, product.See(page).Marks)
}

func TestAnUnnamedProductIsCalledAfterItsMarks(t *testing.T) {
	for label, p := range map[string]skill.Product{
		"Vellumo":                  {Name: "Vellumo", Marks: []string{"cookie:zorp"}},
		"unnamed (kbx)":            *product.Propose(applications["no name at all"].frontPage(harbour)),
		"unnamed (cookie zorp_id)": {Marks: []string{"asset:/app.js", "cookie:zorp_id"}},
	} {
		require.Equal(t, label, product.Label(p))
	}
}
