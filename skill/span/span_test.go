package span

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func labelled(text string, spans []Span) string {
	return Replace(text, spans, func(s Span) string { return fmt.Sprintf("(%s%s:%s)", s.Name, s.Attribute, s.In(text)) })
}

func TestAJSONValueIsNamedAfterTheNearestKey(t *testing.T) {
	t.Parallel()
	const text = `[7, {"a" : {"b":["x\"", null]}, "c":-1.5}]`
	spans := InJSON(text, "top", func(key Span) string { return key.In(text) })
	require.Equal(t, `[(top:7), {"(top:a)" : {"(a:b)":["(b:x\")", (b:null)]}, "(top:c)":(c:-1.5)}]`, labelled(text, spans))
}

func TestXMLIsCutAtEverythingButItsProtocol(t *testing.T) {
	t.Parallel()
	const text = `<?xml version="1.0"?><!DOCTYPE f [<!ENTITY e "v">]><n:f xmlns:n="u" maß='4'><öl>a</öl><![CDATA[<b>]]><!--c--></n:f>`
	require.Equal(t,
		`<?xml version="1.0"?><!DOCTYPE f [<!ENTITY e "(:v)">]><n:f xmlns:n="u" maß='(fmaß:4)'>`+
			`<öl>(öl:a)</öl><![CDATA[(öl:<b>)]]><!--(öl:c)--></n:f>`,
		labelled(text, InXML(text)))
}

func FuzzReplacingEachSpanByItselfChangesNothing(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"b"]}}]`, `<a b="c">d</a>`, `<!-->`, `<![CDATA[>`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		same := func(s Span) string { return s.In(text) }
		require.Equal(t, text, Replace(text, InJSON(text, "", same), same))
		require.Equal(t, text, Replace(text, InXML(text), same))
	})
}
