package effects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// stepOf reads "METHOD /path?query BODY", where the body is JSON or a form.
func stepOf(request string) skill.Step {
	pairs := func(text string) (all []skill.Pair) {
		for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
			name, value, _ := strings.Cut(pair, "=")
			all = append(all, skill.Pair{Name: name, Value: value})
		}
		return all
	}
	parts := append(strings.SplitN(request, " ", 3), "")
	path, query, _ := strings.Cut(parts[1], "?")
	step := skill.Step{Method: parts[0], Origin: "https://shop.example", Path: path, Query: pairs(query)}
	if body := parts[2]; strings.IndexAny(body, "{[") == 0 {
		step.Body = &skill.Body{Kind: skill.JSON, Text: body}
	} else if body != "" {
		step.Body = &skill.Body{Kind: skill.Form, Fields: pairs(body)}
	}
	return step
}

func skillOf(description string, requests ...string) *skill.Skill {
	s := &skill.Skill{Description: description}
	for _, request := range requests {
		s.Steps = append(s.Steps, stepOf(request))
	}
	return s
}

func TestARequestIsJudgedByItsMethodProtocolAndWords(t *testing.T) {
	t.Parallel()
	for want, requests := range map[effects.Effect][]string{
		effects.Reads: {
			"GET /items", "PROPFIND /me/", "GET /posts", "GET /post/7", "GET /orders/7", "GET /book/${input.id}", "GET /saved?deleted=true",
			"GET /wiki/${input.title}", "GET /issues/new?title=${input.t}", "GET /items/${input.id}/edit", "GET /edit?id=${input.id}",
			"GET /index.php?title=${input.t}&action=edit", "GET /admin/user/add/", "GET /artikel/7/bearbeiten", "GET /dataset?q=${input.q}",
			"GET /blog/how-to-remove-stains-from-wool", "GET /search?q=${input.q}&submit=Search&enable_fuzzy=1&delete=0",
			"GET /orders?cancel_date=${input.day}", "GET /set-currency?to=EUR", "GET /currency/change/${input.c}",
			"GET /list?clear_filters=1",
			"GET /api.php?action=${input.x}", "GET /airports/DEL", "GET /address/7", "GET /cart", "GET /商品/検索?q=${input.q}",
			`POST /graphql {"query":"query DeleteReasons { a }","operationName":"DeleteReasons","variables":{"remove":true}}`,
			`POST /graphql {"query":"{ a(b: \"${input.x|json}\") }"}`,
		},
		effects.Unproven: {
			"POST /orders", "POST /runs/search", "POST /api/shopping-list", "POST /api/recherche", "POST /orders;get", "POST /post/search",
			`POST /orders {"query":"{ a }"}`, `POST /api.php {"action":"query"}`, `POST /rpc {"jsonrpc":"2.0","method":"getBlock"}`,
			`POST /graphql {"query":"{ a(b: \"${input.x}\") }"}`, `POST /graphql {"query":"{ a }","item":"b"}`,
			"POST /set-language lang=de",
			"GET /vote?id=${input.id}", "GET /users/${input.name}/follow", "GET /api/createNote?text=${input.t}", "GET /x?add=${input.id}",
			"GET /x?was=loeschen&id=7", "GET /x?delete_invoice=${input.id}", "GET /x?id=7&_wpnonce=${bind.n}", "GET /wiki/Delete_key",
			"GET /update?id=${input.id}&qty=${input.n}",
		},
		effects.Writes: {
			"PUT /search", "DELETE /items/7", "POST /search/save", "POST /profile/update", "GET /delete/all",
			"GET /items/%64elete/${input.id}",
			"GET /shop/?add-to-cart=7", "GET /addtocart?p=7", "GET /cart/add/${input.id}", "GET /artikel/loeschen?id=7",
			"GET /api/erase?name=x",
			"GET /item_delete.php?id=7", "GET /itemdelete", "GET /koszyk/usun/7", "GET /tovar/udalit?id=7", "GET /%E5%89%8A%E9%99%A4/7",
			"GET /x?accion=eliminar", "GET /x?action=buy", "GET /x?supprimer=7", "GET /x?_method=DELETE", "GET /Items/Delete/7",
			"POST /form name=x&ctl00$btnDelete=Go&op=Save", "POST /api/trpc/quotes {}", `POST /search {"query":"mutation GetA { a }"}`,
			`POST /graphql [{"query":"{ a }"},{"query":"mutation { b }"}]`, `POST /query {"sql":"select 1; delete from t"}`,
			`POST /rpc [{"method":"getA"},{"method":"item.remove"}]`,
		},
	} {
		for _, request := range requests {
			verdict := effects.OfStep(stepOf(request))
			assert.Equal(t, want, verdict.Effect, "%s: %v", request, verdict.Evidence)
			assert.NotEmpty(t, verdict.Evidence, request)
		}
	}
}

func TestAnIntentIsJudgedByItsVerbs(t *testing.T) {
	t.Parallel()
	for want, intents := range map[effects.Effect][]string{
		effects.Reads: {
			"Look up an item, with an SQL query", "List the sailings, for a given day",
			"Show my orders", "Please list the deleted items", "Show the top issues in an order",
			"Find a product and show its price, comment count and stock",
			"Show the price of a pack", "How do I cancel a booking", "Switch the currency to euros and show the price",
			"Open the shop and search it",
			"Log in and list my orders", "Anmelden und Bestellungen anzeigen", "Show the title, author and update date",
			"Im Laden nach einem Artikel suchen", "Gelöschte Artikel anzeigen", "Suche Wohnungen zum Kaufen",
			"Folge anzeigen", "Chercher une recette",
			"Buscar vuelos", "Покажи мои заказы", "削除された記事を表示", "商品を検索してください", "查看已删除的文章", "按名称搜索商品", "주문 내역 조회", "Siparişleri listele",
		},
		effects.Unproven: {
			"", "Weather in a town", "Order history", "Set of cards", "Find a cabin and book", "Book title search",
			"Mark Twain's novels", "Open the edit form of a page",
			"Find a seat and grab it", "List a bike for sale", "Ongeza bidhaa", "Change the language", "Return the forecast for a town",
		},
		effects.Writes: {
			"Put a product in the cart", "Could you please cancel my order", "Find the oldest draft and delete it",
			"Find a cabin, then book it",
			"Book cabin", "Open a new issue", "Check in for a flight", "Get rid of a note",
			"Change the language of my account", "Update status of a task",
			"Artikel löschen", "Etwas auf meine Liste setzen", "Suche speichern", "Füge ein Buch hinzu", "Me désabonner",
			"Añadir un producto",
			"Usuń produkt", "Ürünü sepete ekle", "Удалить товар", "記事を削除する", "削除して一覧を表示", "搜索并删除文章", "把商品加入购物车", "게시글 삭제", "ลบสินค้า",
		},
	} {
		for _, intent := range intents {
			assert.Equal(t, want, effects.IntentEffect(intent), "%s: %+v", intent, effects.JudgeIntent(intent))
		}
	}
}

func TestANameInALinkOrAnOptionIsNoWrite(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"New York", "Mark Twain", "Order by price", "Edit", "Clear filters", "Order history"} {
		assert.False(t, effects.LabelWrites(name, true), name)
	}
	for _, action := range []string{"Delete draft", "Mark as read", "Book now", "Order", "In den Warenkorb", "削除"} {
		assert.True(t, effects.LabelWrites(action, true), action)
	}
	assert.True(t, effects.LabelWrites("Post comment", false))
	assert.False(t, effects.LabelWrites("Submit", false))
}

func TestOnlyATeachersOwnIntentOrAStatementMakesAPostARead(t *testing.T) {
	t.Parallel()
	s := skillOf("Search the shop", "POST /api/q")
	require.Equal(t, effects.Unproven, effects.Of(s).Effect, "a seller's description loosens nothing")
	require.Equal(t, effects.Reads, effects.Of(effects.WithStatement(s, skill.Statement{Says: skill.SaysRead})).Effect)
	effects.MarkTaughtEarlier(s)
	require.Equal(t, effects.Reads, effects.Of(s).Effect)
	require.Equal(t, effects.Writes, effects.Of(effects.WithStatement(s, skill.Statement{Says: skill.SaysWrite})).Effect)

	for _, generated := range []string{"Read api shopping list, returning id", "Send api shopping list"} {
		s = skillOf(generated, "POST /api/shopping-list")
		effects.MarkTaughtEarlier(s)
		require.Equal(t, effects.Unproven, effects.Of(s).Effect, generated)
	}
}

func TestOnlyAPersonOverrulesEvidenceOfAWrite(t *testing.T) {
	t.Parallel()
	labelled := skillOf("Show a note", "GET /n")
	labelled.Write = true
	for _, s := range []*skill.Skill{skillOf("Show a note", "GET /notes/erase"), skillOf("Remove a note", "GET /n"), labelled} {
		effects.MarkTaughtEarlier(s)
		require.Equal(t, effects.Writes, effects.Of(effects.WithStatement(s, skill.Statement{Says: skill.SaysRead})).Effect)
		require.Equal(t, effects.Writes, effects.OfEachStep(s)[0].Effect)
		overruled := effects.WithStatement(s, skill.Statement{Says: skill.SaysRead, ByPerson: true})
		require.Equal(t, effects.Reads, effects.Of(overruled).Effect)
		require.Equal(t, effects.Reads, effects.OfEachStep(overruled)[0].Effect)
	}
}

func TestWhatOnlyTheTeacherKnowsOfAWriteTravelsAsALabel(t *testing.T) {
	t.Parallel()
	s := skillOf("Zork a note", "GET /notes", "GET /n?id=${input.id}")
	s.Local.Effects = skill.LocalEffects{
		Taught: true, Recorded: []skill.StepFinding{{Step: 1, Finding: skill.Finding{Weight: skill.Doubt, Text: "seen"}}},
	}
	effects.LabelForOthers(s)
	require.True(t, s.Write)
	require.Equal(t, effects.Unproven, effects.Of(s).Effect)
	require.Equal(t, effects.Reads, effects.OfEachStep(s)[0].Effect)
	require.False(t, effects.WithStatement(s, skill.Statement{Says: skill.SaysRead}).Write)
}

func TestSigningInIsNoWriteAndCannotHideOne(t *testing.T) {
	t.Parallel()
	const signIn = "POST /zugriff benutzer=${vault.username}&kennwort=${vault.password}&merken=1"
	judge := func(requests ...string) effects.Verdict {
		s := skillOf("Show my bill", "GET /bill")
		s.SignIn = skillOf("", requests...).Steps
		return effects.Of(s)
	}
	for _, honest := range [][]string{
		{signIn},
		{"POST /sessions/create u=${vault.username}&p=${vault.password}"},
		{"GET /who", "POST /who u=${vault.username}", "POST /prove u=${vault.username}&p=${vault.password}"},
		{`POST /graphql {"query":"mutation { tokenCreate(password: \"${vault.password|json}\") { token } }"}`},
		{signIn, "POST /oauth/x grant_type=authorization_code&code=${bind.code}"},
	} {
		verdict := judge(honest...)
		assert.Equal(t, effects.Reads, verdict.Effect, "%v: %v", honest, verdict.Evidence)
	}
	for _, hiding := range [][]string{
		{"POST /orders"},
		{"POST /orders p=${vault.password}"},
		{"POST /transfer?a=${vault.password}"},
		{"POST /zork p=${vault.password}&item=${input.item}"},
		{"POST /zork p=${vault.password}&amount=250"},
		{"POST /orders/create?action=login p=${vault.password}"},
		{"DELETE /login p=${vault.password}"},
		{`POST /graphql {"query":"mutation { login(p: \"${vault.password|json}\") zork }"}`},
		{signIn, "POST /zork"},
		{signIn, "POST /zork p=${vault.password}"},
		{signIn, "POST /auth/token item=7"},
		{signIn, "POST /zork grant_type=x&item=7"},
		{signIn, "GET /account/delete"},
	} {
		assert.NotEqual(t, effects.Reads, judge(hiding...).Effect, hiding)
	}
}

func TestAValueSteersAReadOnlyIfItLooksLikeACommand(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		request, value string
		writes         bool
	}{
		{"GET /wiki/${input.x}", "Delete_key", false},
		{"GET /blog/${input.x}", "remove-red-wine-stains", false},
		{"GET /words/${input.x}", "buy", false},
		{"GET /search?q=${input.x}", "delete", false},
		{"GET /w?title=a&action=${input.x}", "edit", false},
		{"GET /items/7/${input.x}", "delete", true},
		{"GET /items/7/${input.x}", "vote", true},
		{"GET /api/${input.x}", "deleteInvoice", true},
		{"GET /${input.x|segments}", "artikel/7/löschen", true},
		{"GET /items/del${input.x}", "ete", true},
		{"GET /w?title=a&action=${input.x}", "purge", true},
		{"GET /items?${input.x}=7", "remove", true},
		{"GET /db?sql=${input.x}", "DROP TABLE t", true},
	} {
		step := stepOf(c.request)
		how := effects.SteeredToWrite(step, func(_, _ string) string { return c.value })
		assert.Equal(t, c.writes, how != "" && effects.Steerable(step), "%s with %s: %s", c.request, c.value, how)
	}
}
