package capture

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAScriptLinkMayOnlyCallThePageWithPlainValues(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"", ";", "void(0)", "void 0;", "history.back()", "next()", "showRow(7,%20'a b');void(0);",
		"__doPostBack('ctl00$Main$grid','Page$2')", "document.forms[0].submit()", "document.getElementById('f').submit();",
		`WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("ctl00$go", "", true, "", "", false, true))`,
	} {
		require.True(t, callsOnlyThePage("javascript:"+script), script)
	}
	for _, script := range []string{
		"document.cookie", "alert(document.cookie)", "eval('document.cookie')", "say('a');say('b')", "say('a'+name)",
		"say('%27+name+%27')", "import('https://a.example/x.js')", "document.write('x')", "say('<b>')", "say(`x`)", "%zz",
		"next()\ndocument.cookie", "open('javascript:document.cookie')",
	} {
		require.False(t, callsOnlyThePage("javascript:"+script), script)
	}
}
