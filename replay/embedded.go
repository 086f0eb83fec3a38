package replay

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// readIfEmbedded reads a file that a step embeds, so that one which cannot be embedded ends the run before any request.
func (u *upload) readIfEmbedded(s *skill.Skill, input string) error {
	var isEmbedded, asText bool
	for _, step := range s.Steps {
		for _, ref := range step.Embedded() {
			if ref.Name == input {
				isEmbedded, asText = true, asText || skill.Embedding(ref) == skill.TextFilter
			}
		}
	}
	if !isEmbedded {
		return nil
	}
	if u.size > skill.MaxEmbeddedBytes {
		f := fail(CodeTooLarge, "input %s is larger than %d MiB, the limit for a file that is sent inside JSON or a form's field",
			input, skill.MaxEmbeddedBytes>>20)
		f.next = advice.Plain("Send a smaller file, or upload this one in the browser.")
		return f
	}
	content := make([]byte, u.size)
	if _, err := io.ReadFull(io.NewSectionReader(u.file, 0, u.size), content); err != nil {
		return fileFailure("input "+input, err)
	}
	if asText && !utf8.Valid(content) {
		return fail(CodeInvalidInput, "input %s must be a text file in UTF-8, since this site takes it as text", input)
	}
	u.content = string(content)
	return nil
}

// hasSizeOfFile reports whether a guard found the size of a file that the step embeds.
func hasSizeOfFile(found []extract.Found, step skill.Step, lookup extract.Lookup) bool {
	return slices.ContainsFunc(step.Embedded(), func(ref template.Ref) bool {
		ref.Filters = []string{skill.SizeFilter}
		size, _ := lookup(ref) // Inputs never fail.
		return slices.ContainsFunc(found, func(f extract.Found) bool { return f.Value == size })
	})
}

func (u *upload) embedded(as string) string {
	switch as {
	case skill.TextFilter:
		return u.content
	case skill.DataURLFilter:
		return "data:" + u.mediaType + ";base64," + skill.Encoded(u.content, skill.Base64)
	default:
		return skill.Encoded(u.content, as)
	}
}

// fact returns what one of the filters for a file's facts stands for. With no such filter, it is the file's name.
func (u *upload) fact(filter string) string {
	switch filter {
	case skill.SizeFilter:
		return strconv.FormatInt(u.size, 10)
	case skill.MediaTypeFilter:
		return u.mediaType
	case skill.StemFilter:
		return strings.TrimSuffix(u.name, filepath.Ext(u.name))
	case skill.ExtensionFilter:
		return strings.TrimPrefix(filepath.Ext(u.name), ".")
	default:
		return u.name
	}
}
