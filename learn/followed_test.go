package learn_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A shopTask searches for an appliance, opens its hit, and clicks the element of class go.
type shopTask struct {
	shopLayout
	intent string
	// typed is what is searched for, if that is not the appliance's name.
	typed string
	// opens are the steps that open the appliance, if they are no search.
	opens []string
	// between are the steps from the hit to the last click. With staysOnList, the hit's own click is the last.
	between     []string
	staysOnList bool
	// sends is the last request, with the appliance's values in capitals and QTY for the quantity.
	sends string
}

// record does the task in Chromium.
func (task shopTask) record(t *testing.T, shop *applianceShop, a appliance, quantity string) learn.Recording {
	inputs := given{"product": a.fill(cmp.Or(task.typed, "NAME"))}
	steps := append([]string{"goto " + shop.url}, task.opens...)
	if task.opens == nil {
		steps = append(steps, "fill [name=q] with {product}", "press Enter", "click .hits li:last-child :is(a, button)")
	}
	if strings.Contains(task.sends, "QTY") {
		inputs["quantity"], steps = quantity, append(steps, "fill [name=qty] with {quantity}")
	}
	if steps = append(steps, task.between...); !task.staysOnList {
		steps = append(steps, "click .go")
	}
	session, err := capture.Open(t.Context(), capture.Options{Inputs: inputs})
	require.NoError(t, err)
	defer session.Close()
	for _, text := range steps {
		step, err := capture.ParseStep(text)
		require.NoError(t, err)
		require.NoError(t, session.Do(t.Context(), step), text)
	}
	answer := ".done"
	if strings.Contains(task.sends, "/files/") {
		answer = ""
	}
	result, err := session.Finish(t.Context(), answer)
	require.NoError(t, err)
	require.Equal(t, []string{strings.ReplaceAll(a.fill(task.sends), "QTY", quantity)}, shop.requests())
	return result.Recording
}

func (task shopTask) run(t *testing.T, s *skill.Skill, product string) replay.Result {
	inputs := given{"product": product}
	if strings.Contains(task.sends, "QTY") {
		inputs["quantity"] = "350"
	}
	return accountOf("").run(t, s, inputs, true)
}

const (
	quoting     = "Get a quote for a product"
	downloading = "Download the data sheet of a product"
	quantityBox = `<input name=qty><button class=go>Quote</button></form>`
	quoteForm   = `<form method=post action=/quote><input type=hidden name=sku value=SKU>` + quantityBox
	accessory   = `<form method=post action=/quote><input type=hidden name=sku value=AC-1100><input type=hidden name=qty value=1></form>`
	sheetLink   = `<a class=go href="/files/spec/SKU.pdf">Data sheet</a>`
	slugHit     = `<a href="/products/SLUG">NAME</a>`
)

const guard = "kQ7xW2mZ9pL4vB8nR3tY"

// guarded gives a form a token, for which a run has to read the page.
func guarded(form string) string {
	return strings.Replace(form, "<input", "<input type=hidden name=csrf value="+guard+"><input", 1)
}

var shopTasks = map[string]shopTask{
	"a hidden field": {product: quoteForm, sends: "POST /quote sku=SKU&qty=QTY"},
	"a hidden field among others of its name": {
		product: quoteForm + accessory, sends: "POST /quote sku=SKU&qty=QTY",
	},
	"a hidden field beside a related record's, with a token": {
		hit: slugHit, product: guarded(quoteForm) + "<aside>" + guarded(accessory) + "</aside>", sends: "POST /quote csrf=" + guard + "&sku=SKU&qty=QTY",
	},
	"a hidden field of a GET form": {
		hit: slugHit, product: `<form action=/quote><input type=hidden name=depot value=DEPOT><input type=hidden name=sku value=SKU>` + quantityBox,
		sends: "GET /quote?depot=DEPOT&sku=SKU&qty=QTY",
	},
	"a hidden field that a script sends": {
		product: `<form onsubmit="send('/api/quote', {sku: sku.value, qty: qty.value}); return false"><input type=hidden name=sku value=SKU>` + quantityBox,
		sends:   `POST /api/quote {"sku":"SKU","qty":"QTY"}`,
	},
	"a search by POST": {searchesBy: "post", hit: slugHit, product: quoteForm, sends: "POST /quote sku=SKU&qty=QTY"},
	"an appliance that the top page features": {
		front: `<a class=featured href="/products/HP-6410">Offer of the week</a>`, product: quoteForm, sends: "POST /quote sku=SKU&qty=QTY",
	},
	"a data attribute": {
		hit:     slugHit,
		product: `<input name=qty id=n><button class=go data-item=SKU data-depot=DEPOT onclick="send('/api/quote', {article: dataset.item, depot: dataset.depot, qty: n.value})">Quote</button>`,
		sends:   `POST /api/quote {"article":"SKU","depot":"DEPOT","qty":"QTY"}`,
	},
	"the page's own address": {
		hit:     slugHit,
		product: `<input name=qty id=n><button class=go onclick="send('/api/quote', {line: location.pathname.slice(10) + ':' + n.value + ':net'})">Quote</button>`,
		sends:   `POST /api/quote {"line":"SLUG:QTY:net"}`, intent: "Request a quote",
	},
	"members of a record": {
		searchesBy: "fetch", hit: `<button onclick="show('SLUG')">NAME</button>`,
		front: `<script>let r; const show = async (slug) => { r = await (await fetch('/api/products/' + slug)).json(); document.body.innerHTML =
			'<input name=qty id=n><button class=go onclick="quote()">Quote</button>' }
			const quote = () => send('/api/quote', {ref: r.paper, depot: r.depot, qty: n.value})</script>`,
		sends: `POST /api/quote {"ref":"DOC","depot":"DEPOT","qty":"QTY"}`,
	},
	"a menu that was left alone": {
		product: `<form action=/quote><select name=from><option>DEPOT<option>abroad</select>` + quantityBox, sends: "GET /quote?from=DEPOT&qty=QTY",
	},
	"an option that is no input": {
		product: `<form method=post action=/quote><select name=finish><option value=DOC0>Grey<option value=DOC1>White</select>` + quantityBox,
		between: []string{"select select with White"}, sends: "POST /quote finish=DOC1&qty=QTY",
	},
	"a small number": {
		hit: `<a href="/products/NUMBER">NAME</a>`, sends: `POST /api/quote {"product":NUMBER,"qty":"QTY"}`,
		product: `<input name=qty id=n><button class=go onclick="send('/api/quote', {product: +location.pathname.slice(10), qty: n.value})">Quote</button>`,
	},
	"a number in a data attribute": {
		hit: slugHit, sends: `POST /api/quote {"item":NUMBER,"qty":"QTY"}`,
		product: `<input name=qty id=n><button class=go data-product-id=NUMBER onclick="send('/api/quote', {item: +dataset.productId, qty: n.value})">Quote</button>`,
	},
	"a script's variable": {
		hit: slugHit, sends: `POST /api/quote {"sku":"SKU","depot":"DEPOT","qty":"QTY"}`,
		product: `<script>const page = {sku: "SKU", depot: "DEPOT"}</script><input name=qty id=n><button class=go onclick="send('/api/quote', {...page, qty: n.value})">Quote</button>`,
	},
	"a list that needs no search": {
		front: `<ul class=all><li><a href="/products/ember">Gas boiler</a><li><a href="/products/vulcan">Gas boiler Max</a>` +
			`<li><a href="/products/helios">Solar panel</a><li><a href="/products/sunna">Solar panel</a><li><a href="/products/aurora">Heat pump 6kW</a></ul>`,
		opens: []string{"click .all li:last-child a"}, product: quoteForm + accessory, sends: "POST /quote sku=SKU&qty=QTY",
	},
	"a file with a space in its name": {
		intent: downloading, hit: slugHit, product: `<a class=go href="/files/Sheet%20SKU.pdf">Data sheet</a>`, sends: "GET /files/Sheet SKU.pdf",
	},
	"a file by a relative link": {
		intent: downloading, hit: slugHit, product: `<a class=go href="../files/get?doc=DOC&amp;as=pdf">Data sheet</a>`, sends: "GET /files/get?doc=DOC&as=pdf",
	},
	"a form's address": {hit: slugHit, product: `<form method=post action=/quote/SKU/new>` + quantityBox, sends: "POST /quote/SKU/new qty=QTY"},

	"a file": {intent: downloading, product: sheetLink, sends: "GET /files/spec/SKU.pdf"},
	"a file among others": {
		intent: downloading, hit: slugHit, sends: "GET /files/DOC-b.pdf",
		product: `<p><a class=go-on href="/files/DOC-a.pdf">Manual (DOC)</a> <a class="go-on go" href="/files/DOC-b.pdf">Data sheet (DOC)</a>`,
	},
	"a file that a script names": {
		intent: downloading, sends: "GET /files/spec_SKU_en.pdf",
		product: `<button class=go onclick="location = '/files/spec_' + location.pathname.slice(10) + '_en.pdf'">Data sheet</button>`,
	},
	"a file that is named by a word": {
		intent: downloading, product: `<a class=go href="/files/MAKER.pdf">Data sheet</a>`, sends: "GET /files/MAKER.pdf",
	},
	"a file from a fetched hit": {
		intent: downloading, searchesBy: "fetch", hit: `<a href="/files/spec/SKU.pdf">NAME</a>`, staysOnList: true, sends: "GET /files/spec/SKU.pdf",
	},
	"a file beside a hit": {
		intent: downloading, hit: `<b>NAME</b> <a href="/files/spec/sheet-SLUG.pdf">PDF</a>`, staysOnList: true, sends: "GET /files/spec/sheet-SLUG.pdf",
	},
	"a fetched hit's page": {intent: downloading, searchesBy: "fetch", hit: slugHit, product: sheetLink, sends: "GET /files/spec/SKU.pdf"},
	"two hops": {
		intent: downloading, hit: slugHit, product: `<a class=more href="/products/SLUG/papers">Papers</a>`,
		between: []string{"click .more"}, sends: "GET /files/DOC/sheet.pdf",
	},
	"a hit that says more": {
		intent: downloading, hit: `<a href="/products/SKU"><b>NAME</b> by MAKER</a>`, product: sheetLink, sends: "GET /files/spec/SKU.pdf",
	},
	"a hit that says less": {intent: downloading, typed: "MAKER NAME white", product: sheetLink, sends: "GET /files/spec/SKU.pdf"},
	"a fetched hit that says less": {
		intent: downloading, typed: "MAKER NAME white", searchesBy: "fetch", hit: slugHit, product: sheetLink, sends: "GET /files/spec/SKU.pdf",
	},
	"a link to another record": {
		intent: "Show the maker of a product", product: `<a class=go href="/makers/MAKER">MAKER</a>`, sends: "GET /makers/MAKER",
	},

	"a deletion": {
		intent: "Delete a product", hit: slugHit, sends: "POST /products/SLUG/delete",
		product: `<form method=post action="/products/SLUG/delete"><button class=go>Delete</button></form>`,
	},
	"a deletion from the list": {
		intent: "Delete a product", searchesBy: "fetch", staysOnList: true, sends: "DELETE /api/appliances/SLUG",
		hit: `NAME <button onclick="send('/api/appliances/SLUG', undefined, 'DELETE')">Delete</button>`,
	},
	"a deletion by a row's form": {
		intent: "Delete a product", staysOnList: true, sends: "POST /remove item=SLUG",
		hit: `<b>NAME</b><form method=post action=/remove><input type=hidden name=item value=SLUG><button>Delete</button></form>`,
	},
	"a deletion of a hit that does not show what was typed": {
		intent: "Delete a product", typed: "MAKER", hit: slugHit, sends: "POST /products/SLUG/delete",
		product: `<form method=post action="/products/SLUG/delete"><button class=go>Delete</button></form>`,
	},
	"an edit": {
		intent: "Change the stock of a product", hit: slugHit, sends: `PATCH /api/stock/SKU {"count":"QTY"}`,
		product: `<input name=qty id=n><button class=go onclick="send('/api/stock/SKU', {count: n.value}, 'PATCH')">Save</button>`,
	},
}

func TestWhatAFoundRecordSuppliesFollowsTheInput(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(shopTasks)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			task := shopTasks[name]
			shop := newApplianceShop(t, task.shopLayout)
			skills, err := learn.Learn([]learn.Recording{task.record(t, shop, appliances[1], "120")}, cmp.Or(task.intent, quoting))
			require.NoError(t, err)
			text, err := json.Marshal(skills[0].Steps)
			require.NoError(t, err)
			require.NotRegexp(t, "6410|aurora|D41k|nordwind|north", string(text))

			for _, other := range []appliance{appliances[3], appliances[2]} {
				result := task.run(t, skills[0], other.fill(cmp.Or(task.typed, "NAME")))
				require.Equal(t, replay.Succeeded, result.Status, "%s\n%s", result.Reason, text)
				require.Equal(t, []string{strings.ReplaceAll(other.fill(task.sends), "QTY", "350")}, shop.requests(), "%s", text)
			}
			require.Equal(t, replay.CodeNoMatch, task.run(t, skills[0], "Wind turbine").Code, "%s", text)
			require.Equal(t, replay.CodeChoiceRequired, task.run(t, skills[0], "Solar panel").Code, "%s", text)
			require.Empty(t, shop.requests())
		})
	}
}

func TestTwoRecordingsOfAFoundRecordAgreeOnItsValues(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a hidden field among others of its name", "a file that a script names", "a file among others", "an edit"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			task := shopTasks[name]
			shop := newApplianceShop(t, task.shopLayout)
			recordings := []learn.Recording{task.record(t, shop, appliances[1], "120"), task.record(t, shop, appliances[3], "240")}
			skills, err := learn.Learn(recordings, cmp.Or(task.intent, quoting))
			require.NoError(t, err)
			result := task.run(t, skills[0], appliances[2].name)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			require.Equal(t, []string{strings.ReplaceAll(appliances[2].fill(task.sends), "QTY", "350")}, shop.requests())
		})
	}
}

func TestATaskWhoseInputCannotReachItsLastRequestIsRefused(t *testing.T) {
	t.Parallel()
	// The page works the value out, so no response holds it.
	const computed = `<form method=post action=/quote onsubmit="code.value = [...location.pathname.slice(10)].reverse().join('')">` +
		`<input type=hidden name=code>` + quantityBox
	for name, task := range map[string]shopTask{
		"the search gives nothing to the request": {searchesBy: "post", hit: slugHit, product: computed, sends: "POST /quote code=arorua&qty=QTY"},
		"the page gives only a token": {
			hit: slugHit, product: guarded(computed), sends: "POST /quote csrf=" + guard + "&code=arorua&qty=QTY",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := learn.Learn([]learn.Recording{task.record(t, newApplianceShop(t, task.shopLayout), appliances[1], "120")}, quoting)
			require.ErrorContains(t, err, string(refusal.CodeInputUnused))
			require.ErrorContains(t, err, "product")
		})
	}
}
