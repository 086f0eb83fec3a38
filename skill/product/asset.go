package product

import (
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

var (
	// bundlerHash is the eight characters that Vite and Rollup put after a file's name. They may include a dash.
	bundlerHash   = lazyregexp.New(`[-.]([\w-]{8})$`)
	hashLetters   = lazyregexp.New(`\d|[A-Z].*[A-Z]|[a-z_-][A-Z]|^[A-Z].*[_-]`)
	versionSuffix = lazyregexp.New(`[-@_.]v?\d+(\.\d+)+.*$`)
	hashSuffix    = lazyregexp.New(`[-_~]([a-f\d]{6,}|\w*\d[a-zA-Z]+\d\w*|\d+)$`)
	versionFolder = lazyregexp.New(`^v?\d|^[a-f\d]{7,}$`)
	vendorFolder  = lazyregexp.New(`(?i)^(vendors?|libs?|node_modules|bower_components|webjars|third.?party|npm)$`)
)

func segmentsOf(path string) []string { return strings.Split(strings.Trim(path, "/"), "/") }

// steadyPath returns an asset's path without the hashes and versions that change with each release.
func steadyPath(assetPath string) string {
	segments := segmentsOf(assetPath)
	last := len(segments) - 1
	for i, folder := range segments[:last] {
		if versionFolder().MatchString(folder) || looksGenerated(folder) {
			segments[i] = "*"
		}
	}
	segments[last] = steadyFile(segments[last])
	return "/" + strings.Join(segments, "/")
}

func steadyFile(file string) string {
	extension := path.Ext(file)
	stem, isMinified := strings.CutSuffix(strings.TrimSuffix(file, extension), ".min")
	if hash := bundlerHash().FindStringSubmatch(stem); hash != nil && hashLetters().MatchString(hash[1]) {
		stem = strings.TrimSuffix(stem, hash[0])
	}
	stem, _, _ = strings.Cut(versionSuffix().ReplaceAllString(stem, ""), ".")
	if stem = hashSuffix().ReplaceAllString(stem, ""); stem == "" || looksGenerated(stem) {
		stem = "*"
	}
	if looksGenerated(extension) {
		extension = ""
	}
	if isMinified {
		stem += ".min"
	}
	return stem + extension
}

func stemOf(segments []string) string {
	stem, _, _ := strings.Cut(segments[len(segments)-1], ".")
	return stem
}

// A rarity says how likely an unrelated site is to have an asset with the same path.
type rarity int

const (
	// usual is a library, or what tutorials and build tools name a file.
	usual rarity = iota
	// plausible has only ordinary words, as in /css/search-form.css.
	plausible
	rare
)

func rarityOf(segments []string) rarity {
	folders, stem := segments[:len(segments)-1], stemOf(segments)
	if namesSharedThing(strings.Join(segments, "/")) || slices.ContainsFunc(folders, vendorFolder().MatchString) {
		return usual
	}
	ownFolders := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return folder == "*" || isUsualFolder(folder) })
	hasUsualName := !slices.ContainsFunc(wordsOf(stem), func(word string) bool { return !isUsualFile(word) })
	isOrdinaryFolder := func(folder string) bool { return len(wordsOf(folder)) == 1 && isCommon(joined(folder)) }
	switch {
	// A minified file in a usual folder is more often a library that the lists lack than a product's own.
	case len(ownFolders) == 0 && (hasUsualName || strings.Contains(segments[len(segments)-1], ".min.")):
		return usual
	case len(ownWords(stem)) > 0 || len(slices.DeleteFunc(ownFolders, isOrdinaryFolder)) > 0:
		return rare
	default:
		return plausible
	}
}

// An alignment is one asset at two installations: the end that its two paths share, and what comes before it in each.
type alignment struct {
	prefixes [2]string
	shared   []string
}

// align lines up the assets of two installations. Each has one prefix, so it returns only the alignments that agree
// on the pair of prefixes that explains most.
func align(ours, theirs []string) (best []alignment) {
	byPrefixes := map[[2]string][]alignment{}
	for _, our := range ours {
		for _, their := range theirs {
			a, ok := alignPaths(segmentsOf(our), segmentsOf(their))
			if !ok {
				continue
			}
			byPrefixes[a.prefixes] = append(byPrefixes[a.prefixes], a)
			if group := byPrefixes[a.prefixes]; sharedLength(group) > sharedLength(best) {
				best = group
			}
		}
	}
	return best
}

func sharedLength(group []alignment) (segments int) {
	for _, a := range group {
		segments += len(a.shared)
	}
	return segments
}

func alignPaths(ours, theirs []string) (alignment, bool) {
	i, j := len(ours), len(theirs)
	for i > 0 && j > 0 && ours[i-1] == theirs[j-1] {
		i, j = i-1, j-1
	}
	// /static/app.js and /assets/app.js are two layouts, and not one layout under two prefixes.
	isPrefix := func(folders []string) bool {
		return !slices.ContainsFunc(folders, func(f string) bool { return f == "*" || f != "app" && isUsualFolder(f) })
	}
	prefix := func(folders []string) string { return strings.TrimSuffix("/"+strings.Join(folders, "/"), "/") }
	ok := i < len(ours) && isPrefix(ours[:i]) && isPrefix(theirs[:j])
	return alignment{[2]string{prefix(ours[:i]), prefix(theirs[:j])}, ours[i:]}, ok
}

// Files returns the paths of a fingerprint's scripts and styles below its prefix, the most telling first. It leaves out
// those that are known to have lost a hash or a version, and usual ones if there are others.
func Files(p skill.Product) []string {
	files := slices.DeleteFunc(parseMarks(p.Marks).values(asset), func(file string) bool {
		isStatic := path.Ext(file) == ".js" || path.Ext(file) == ".css"
		return !isStatic || strings.Contains(file, "*") || !skill.IsPathPrefix(file)
	})
	rarityOfFile := func(file string) rarity { return rarityOf(segmentsOf(file)) }
	slices.SortStableFunc(files, func(a, b string) int { return int(rarityOfFile(b) - rarityOfFile(a)) })
	if firstUsual := slices.IndexFunc(files, func(file string) bool { return rarityOfFile(file) == usual }); firstUsual > 0 {
		return files[:firstUsual]
	}
	return files
}
