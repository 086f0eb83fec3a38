package files

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/download"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// standInKey is the one member of the JSON that stands for a download.
const standInKey = "attachment"

// Downloads are recordings in which the file that each one ends with is replaced by a stand-in, which is its answer.
type Downloads struct {
	Recordings []trace.Recording
	// AreTheAnswer means that each example's answer is the file's name, or that it gives no other answer.
	AreTheAnswer bool
	// naming has the inputs that each file's name held.
	naming []string
}

// CheckDownloads refuses recordings whose browser saved a file that no skill could fetch. Learning the page around
// the file in its place would give a skill that succeeds and delivers nothing.
func CheckDownloads(recordings []trace.Recording) error {
	for _, r := range recordings {
		if (r.Download == nil) != (recordings[0].Download == nil) {
			return refusal.New(refusal.CodeBadExamples, "only some of the recordings end in a download")
		}
		if r.Download == nil {
			continue
		}
		if r.Download.Unlearnable != "" {
			return refusal.New(refusal.CodeUnsupported, "%s", r.Download.Unlearnable)
		}
		if !slices.ContainsFunc(r.Exchanges, func(x trace.Exchange) bool { return x.Downloaded && download.Is(x.ResponseHeader) }) {
			return refusal.New(refusal.CodeUnsupported,
				"the site sends the file as it would a page or a message, so a run could not tell it from an error")
		}
	}
	return nil
}

// LiftDownloads reports false unless every recording has a download.
func LiftDownloads(recordings []trace.Recording) (Downloads, bool) {
	lifted := Downloads{AreTheAnswer: true}
	for i, r := range recordings {
		isSource := func(x trace.Exchange) bool { return isDownload(x, r.Answer) }
		if r.Download != nil {
			isSource = func(x trace.Exchange) bool { return x.Downloaded }
		}
		at := len(r.Exchanges) - 1
		for at >= 0 && !isSource(r.Exchanges[at]) {
			at--
		}
		if at < 0 {
			return Downloads{}, false
		}
		r.Exchanges = slices.Clone(r.Exchanges)
		x := &r.Exchanges[at]
		lifted.AreTheAnswer = lifted.AreTheAnswer && (x.Downloaded || strings.TrimSpace(r.Answer) == "" || isNamed(*x, r.Answer))
		if i == 0 {
			lifted.naming = slices.Sorted(maps.Keys(r.Inputs))
		}
		lifted.naming = slices.DeleteFunc(lifted.naming, func(input string) bool { return !isNamedAfter(*x, r.Inputs[input]) })
		r.Answer = fmt.Sprintf("standin%dfile", 7001+i)
		x.ResponseBody = fmt.Appendf(nil, `{%q:%q}`, standInKey, r.Answer)
		x.ResponseHeader = x.ResponseHeader.Clone()
		x.ResponseHeader.Set("Content-Type", "application/json")
		x.ResponseHeader.Del("Content-Disposition")
		lifted.Recordings = append(lifted.Recordings, r)
	}
	return lifted, true
}

func isNamed(x trace.Exchange, answer string) bool {
	address, err := url.Parse(x.URL)
	return err == nil && answer != "" && words.Fold(answer) == words.Fold(download.GivenName(address, x.ResponseHeader))
}

func isNamedAfter(x trace.Exchange, input string) bool {
	address, err := url.Parse(x.URL)
	return err == nil && len(input) >= decode.ShortInput && extract.Mentions(download.GivenName(address, x.ResponseHeader), input)
}

// isDownload reports whether the user asked for a file, as against a page loading one of its parts.
func isDownload(x trace.Exchange, answer string) bool {
	isWhole := x.Method != http.MethodHead && (x.Status == http.StatusOK || x.Status == http.StatusCreated)
	if !isWhole || !download.Is(x.ResponseHeader) {
		return false
	}
	media := download.MediaType(x.ResponseHeader)
	isDocument := strings.HasPrefix(media, "application/") && documentType().MatchString(media)
	switch x.Kind {
	case "document":
		return true
	case "xhr", "fetch", "other", "":
		// Some APIs mark their JSON as an attachment, so that no browser shows it as a page.
		isAttachment := download.IsAttachment(x.ResponseHeader) && !strings.Contains(media, "json") && !strings.Contains(media, "script")
		return isDocument || isAttachment || isNamed(x, answer)
	default:
		return false
	}
}

// Apply makes the skill save its last response, where it was learned to read the stand-in.
func (d Downloads) Apply(s *skill.Skill) error {
	readsStandIn := strings.Contains(s.Outcome.From.Path, standInKey) ||
		slices.ContainsFunc(s.Outcome.Fields, func(f skill.Field) bool { return f.Path == "/"+standInKey })
	if !readsStandIn {
		return refusal.New(refusal.CodeAnswerNotFound, "the recordings download a file, but not all by the same request")
	}
	// Every check that was learned from the last response describes the stand-in. Replay has its own for a file.
	file := skill.Outcome{As: skill.AsFile, From: skill.Selector{In: skill.Header}}
	file.Like.Headed = d.naming
	if s.Outcome.Like.EndsAt == skill.AskedAddress {
		// A redirect that the recordings did not have may lead to a placeholder.
		file.Like.EndsAt = skill.AskedAddress
	}
	s.Outcome, s.Paging = file, nil
	last := &s.Steps[len(s.Steps)-1]
	last.Guards = nil
	for _, description := range []*string{&s.Description, &last.Description} {
		*description = strings.TrimSuffix(*description, skill.Returning+standInKey)
	}
	return nil
}
