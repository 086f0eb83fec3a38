package advice

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"io"
)

// JSON encodes a value as encoding/json does, but with every Text in this wording. It leaves < and &
// unescaped, since the output is for a terminal or a model and never for a web page.
func (w Wording) JSON(value any) ([]byte, error) { return jsonv2.Marshal(value, w.options()) }

// WriteJSON writes what JSON returns, and a line end. It keeps no copy, which matters for a large answer.
func (w Wording) WriteJSON(out io.Writer, value any) error {
	return jsonv2.MarshalEncode(jsontext.NewEncoder(out, w.options()), value)
}

func (w Wording) options() jsonv2.Options {
	inWords := jsonv2.MarshalToFunc(func(out *jsontext.Encoder, t Text) error {
		return out.WriteToken(jsontext.String(w.Text(t)))
	})
	return jsonv2.JoinOptions(json.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsonv2.WithMarshalers(inWords))
}
