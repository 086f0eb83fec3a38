package files

import (
	"crypto/md5"  //nolint:gosec // To recognise a page's checksum.
	"crypto/sha1" //nolint:gosec // The same.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"mime"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An embedded file is one that a request holds as a JSON string or a form's field.
type embedded struct {
	name, content string
	// as is the filter that spells it so, and media is the type that a data: URL gives it.
	as, media string
	// exchange and place say where it is.
	exchange int
	place    string
}

var (
	dataURL    = lazyregexp.New(`^data:([^,;]*)[^,]*;base64$`)
	mediaType  = lazyregexp.New(`^(text|image|audio|video|font|application)/[\w.+-]+$`)
	contentKey = lazyregexp.New(`(?i)content|data|base64|b64|file$|body|bytes|blob|attachment|image|text`)
	sizeKey    = lazyregexp.New(`(?i)size|length|bytes`)
	typeKey    = lazyregexp.New(`(?i)type|mime|media`)
	pieceKey   = lazyregexp.New(`(?i)chunk|offset|content-range|^(total_?)?parts?(_?(number|index|count))?$`)
)

// readings returns each way in which a text could spell a file, the most particular first.
func readings(text string) (all []embedded) {
	if head, rest, _ := strings.Cut(text, ","); dataURL().MatchString(head) {
		if content, err := base64.StdEncoding.DecodeString(rest); err == nil {
			all = append(all, embedded{content: string(content), as: skill.DataURLFilter, media: dataURL().FindStringSubmatch(head)[1]})
		}
	} else if content, err := base64.StdEncoding.DecodeString(text); err == nil {
		all = append(all, embedded{content: string(content), as: skill.Base64})
	} else if content, err := base64.RawURLEncoding.DecodeString(text); err == nil {
		all = append(all, embedded{content: string(content), as: skill.Base64URL})
	}
	return append(all, embedded{content: text, as: skill.TextFilter})
}

// liftEmbedded puts a stand-in for each embedded file, and for each fact about it that the requests give.
func (l *lifter) liftEmbedded(r *trace.Recording) error {
	// A browser's recording says which files its page was given. Only in a HAR must they be told by their look.
	isHAR := len(r.Clicks)+len(r.Typed)+len(r.Uploads) == 0
	namesFile := l.inputWith(func(value string) bool { return fileName().MatchString(baseName(value)) }) != ""
	if len(r.UploadHashes) == 0 && (!isHAR || !namesFile) {
		return nil
	}
	var found []embedded
	for at := range r.Exchanges {
		x := &r.Exchanges[at]
		values := valuesOf(x)
		for _, v := range values {
			file, ok := givenFile(v, r.UploadHashes)
			if isHAR {
				file, ok = l.namedFile(x, v, values)
			}
			if ok {
				file.exchange, file.place = at, v.place
				found = append(found, file)
			}
		}
	}
	for i, file := range found {
		if slices.ContainsFunc(found[:i], func(other embedded) bool { return other.name == file.name }) {
			return refusal.New(refusal.CodeUnsupported, "the page sends a file in pieces, or in more than one place")
		}
		for at := range r.Exchanges {
			if err := l.liftFrom(&r.Exchanges[at], file, at == file.exchange, len(found) > 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// givenFile recognises one of the files that the page was given. An empty one would match any empty field.
func givenFile(v value, hashes map[string]string) (embedded, bool) {
	for _, file := range readings(v.text) {
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(file.content)))
		for _, name := range slices.Sorted(maps.Keys(hashes)) {
			if file.name = name; hashes[name] == hash && file.content != "" && !v.isNumber {
				return file, true
			}
		}
	}
	return embedded{}, false
}

// namedFile recognises the content of a file that an example names.
func (l *lifter) namedFile(x *trace.Exchange, v value, values []value) (embedded, bool) {
	const shortestEncoded = 12
	file := readings(v.text)[0]
	isContent := contentKey().MatchString(v.key()) && !typeKey().MatchString(v.key()) && len(v.text) >= shortestEncoded
	// What holds an input is a text that the page composed.
	holdsInput := l.inputWith(func(given string) bool {
		return strings.Contains(v.text, baseName(given)) && file.as == skill.TextFilter || plainLines(file.content) == plainLines(given)
	}) != ""
	if v.isNumber || holdsInput || !isContent && file.as != skill.DataURLFilter {
		return file, false
	}
	input := l.inputWith(func(given string) bool {
		name := baseName(given)
		isSent := slices.Contains(namesIn(x), name) || slices.ContainsFunc(beside(v.place, values), func(other value) bool {
			return baseName(other.text) == name
		})
		switch {
		case !fileName().MatchString(name):
			return false
		case file.as == skill.DataURLFilter:
			return isSent || file.media != "" && strings.HasPrefix(mime.TypeByExtension(path.Ext(name)), file.media)
		case file.as == skill.Base64:
			return isSent
		default:
			// Any text could be a page's own, so the example must name a file on a disk: no request has its folders.
			return isSent && name != given && !strings.Contains(x.URL+string(x.RequestBody), given)
		}
	})
	file.name = baseName(l.given[input])
	return file, input != ""
}

// beside returns the values that are in the same item of a list as place, or all of them if it is in none.
func beside(place string, values []value) []value {
	item := listItem().FindString(place)
	return slices.DeleteFunc(slices.Clone(values), func(v value) bool { return !strings.HasPrefix(v.place, item) })
}

var listItem = lazyregexp.New(`^/(.*/)?\d+/`)

// liftFrom changes a request that holds the file, or that announces it by its name.
func (l *lifter) liftFrom(x *trace.Exchange, file embedded, holdsIt, isOneOfSeveral bool) error {
	values := valuesOf(x)
	hasName := func(v value) bool { return baseName(v.text) == file.name }
	if !holdsIt && !slices.ContainsFunc(values, hasName) {
		return nil
	}
	if err := file.checkRepeatable(x, values); err != nil {
		return err
	}
	if at := slices.IndexFunc(values, hasName); isOneOfSeveral && at >= 0 {
		values = beside(values[at].place, values)
	}
	body := string(x.RequestBody)
	for _, v := range slices.Backward(values) {
		u := upload{field: v.place, filters: file.factIn(v), announces: !holdsIt}
		if holdsIt && v.place == file.place {
			u.filters, u.storedSize = skill.ContentFilter+"|"+file.as, file.storedSize(x)
		} else if u.filters == "" || l.inputWith(func(given string) bool { return given == v.text }) != "" {
			continue
		}
		u.input = l.inputWith(func(given string) bool { return baseName(given) == file.name })
		if u.input == "" {
			u.input, u.unnamed = l.inputFor("file", file.name), true
		}
		l.inputs[u.input], l.found = file.name, append(l.found, u)
		body = body[:v.start] + v.spell(file.name) + body[v.end:]
	}
	x.RequestBody = []byte(body)
	return nil
}

// factIn returns the filters that give a value from the file, if it is a fact about it.
func (file embedded) factIn(v value) string {
	extension := path.Ext(file.name)
	switch isSize := file.isSize(v); {
	case isSize && v.isNumber:
		return skill.SizeFilter + "|bare"
	case isSize:
		return skill.SizeFilter
	case v.isNumber || v.text == "":
		return ""
	case typeKey().MatchString(v.key()) && mediaType().MatchString(v.text) && v.text != "application/octet-stream":
		return skill.MediaTypeFilter
	case extension != "" && v.text+extension == file.name:
		return skill.StemFilter
	case "."+v.text == extension:
		return skill.ExtensionFilter
	default:
		return ""
	}
}

func (file embedded) isSize(v value) bool {
	// A small number may be equal to the size by chance.
	const unlikelyByChance = 256
	return v.text == strconv.Itoa(len(file.content)) && (sizeKey().MatchString(v.key()) || len(file.content) >= unlikelyByChance)
}

// storedSize returns the place where the site's answer gives the size of what it stored, if it has one.
func (file embedded) storedSize(x *trace.Exchange) string {
	for _, v := range jsonValues(string(x.ResponseBody)) {
		isSamePlaceNextTime := !listItem().MatchString(v.place) && !strings.Contains(v.place, file.name)
		if x.Status/100 == 2 && file.isSize(v) && sizeKey().MatchString(v.key()) && isSamePlaceNextTime {
			return v.place
		}
	}
	return ""
}

// checkRepeatable refuses a request that would be wrong for another file: one that numbers the file's pieces, even if
// this file had only one, or that says something about it which no filter gives.
func (file embedded) checkRepeatable(x *trace.Exchange, body []value) error {
	var outside []value
	if address, err := url.Parse(x.URL); err == nil {
		outside = formValues(address.RawQuery)
	}
	for name := range x.RequestHeader {
		if !strings.EqualFold(name, "Content-Length") {
			outside = append(outside, value{place: name, text: x.RequestHeader.Get(name)})
		}
	}
	checksums, encodedSize := checksumsOf([]byte(file.content)), strconv.Itoa(base64.StdEncoding.EncodedLen(len(file.content)))
	for i, v := range slices.Concat(outside, body) {
		isChecksum := slices.ContainsFunc(checksums, func(sum string) bool { return strings.Contains(v.text, sum) })
		isOtherSize := sizeKey().MatchString(v.key()) && (v.text == encodedSize && !file.isSize(v) || i < len(outside) && file.isSize(v))
		if pieceKey().MatchString(v.key()) {
			return refusal.New(refusal.CodeUnsupported, "the page sends a file in pieces, as its %.40q shows", v.key())
		} else if isChecksum || isOtherSize {
			return refusal.New(refusal.CodeUnsupported, "the page works out %.40q from the file, which a skill cannot do", v.key())
		}
	}
	return nil
}

func checksumsOf(content []byte) (spelled []string) {
	a, b, c, d := md5.Sum(content), sha1.Sum(content), sha256.Sum256(content), sha512.Sum512(content) //nolint:gosec // See the imports.
	for _, sum := range [][]byte{a[:], b[:], c[:], d[:]} {
		digits := hex.EncodeToString(sum)
		spelled = append(spelled, digits, strings.ToUpper(digits), base64.RawStdEncoding.EncodeToString(sum))
	}
	return spelled
}

var unquotedPlaceholder = lazyregexp.New(`\$\{[^}]*\|(bare|nullable)[^}]*\}`)

// embedIn puts the upload's placeholder where a step has its stand-in.
func (u upload) embedIn(step *skill.Step) (applied bool) {
	standIn := template.Ref{Scope: template.Input, Name: u.input}
	ref := template.Ref{Scope: template.Input, Name: u.input, Filters: strings.Split(u.filters, "|")}
	body := step.Body
	for i, field := range body.Fields {
		if field.Name == template.Literal(u.field) && field.Value == standIn.String() {
			body.Fields[i].Value, applied = ref.String(), true
		}
	}
	// A number of the same length makes the template JSON, and moves nothing.
	asJSON := unquotedPlaceholder().ReplaceAllStringFunc(body.Text, func(text string) string { return strings.Repeat("1", len(text)) })
	for _, v := range jsonValues(asJSON) {
		if body.Kind == skill.JSON && v.place == u.field && v.text == standIn.String() {
			text := ref.String()
			if !ref.Has("bare") {
				text = v.spell(text)
			}
			body.Text, applied = body.Text[:v.start]+text+body.Text[v.end:], true
		}
	}
	if applied && u.storedSize != "" {
		// A site whose page would cut a larger file up may keep only a part of one that comes whole.
		step.Guards = append(step.Guards, skill.Guard{Selector: skill.Selector{In: skill.JSON, Path: u.storedSize}, FileSize: true})
	}
	return applied
}
