package extract

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

func pageWith(body string) *Doc {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return NewDoc(&url.URL{Scheme: "https", Host: "goods.example"}, http.StatusOK, header, []byte("<!doctype html><body>"+body))
}

func TestAnErrorInANoticesWordsProvesNoListEmpty(t *testing.T) {
	for notice, isEmpty := range map[string]bool{
		`<div class="error">Nothing found.</div>`:                                          true,
		`<div class="error">No results for server racks</div>`:                             true,
		`<div class="error">未找到相关结果</div>`:                                                 true,
		`<p>検索結果が見つかりませんでした</p>`:                                                           true,
		`<p>No matching invoices found</p>`:                                                true,
		`<p>We couldn't find any results for “galvanised anchor chains”.</p>`:              true,
		`<p>Sorry, but nothing matched your search terms. Please try different words.</p>`: true,
		`<div class="error">未找到数据库连接</div>`:                                                false,
		`<div class="error">无结果，磁盘已满</div>`:                                                false,
		`<div class="error">設定ファイルが見つかりません</div>`:                                          false,
		`<div class="error">Couldn't find table</div>`:                                     false,
		`<div class="error">No matching route</div>`:                                       false,
		`<p>Could not find the search index, try later</p>`:                                false,
		`<p>Use the app instead</p>`:                                                       false,
		`<p>No results: timeout</p>`:                                                       false,
		`<p><b>No results</b> while the catalogue is being rebuilt</p>`:                    false,
	} {
		page := pageWith(`<input name=q value="server racks"><main>` + notice + `</main>`)
		require.Equal(t, isEmpty, page.provesEmpty(&skill.EmptyPage{Within: "main", Like: "p"}), notice)
	}
}
