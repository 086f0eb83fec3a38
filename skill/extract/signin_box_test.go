package extract

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWrapperThatIsNamedAfterTheFrameHidesNoSignInWall(t *testing.T) {
	const box = `<form><input name=user><input type=password name=pass></form>`
	for page, onlyOffers := range map[string]bool{
		`<div class="site-header">` + box + `</div><h1>Goods</h1>`:                           true,
		`<header><h1>Shop</h1>` + box + `</header><p>Hemp rope</p>`:                          true,
		`<div id=menu><a href=/a>Everything that we sell</a>` + box + `</div><p>Rope</p>`:    true,
		`<p>Shop</p><div class="page has-sidebar">` + box + `</div>`:                         false,
		`<p>Shop</p><div class="no-header">` + box + `</div>`:                                false,
		`<p>Shop</p><div class="sidebar-mini"><h1>Welcome</h1>` + box + `</div>`:             false,
		`<p>Shop</p><div class="header-fixed"><p>Good to see you again</p>` + box + `</div>`: false,
		`<a href="#content">Skip to content</a><aside>` + box + `</aside>`:                   false,
		`<header>` + box + `</header><p>Members only</p>`:                                    false,
	} {
		require.Equal(t, onlyOffers, OnlyOffersSignIn(pageWith(page)), page)
	}
}
