package template

import "github.com/wayfare-market/wayfare/internal/lazyregexp"

const maxOwnNameBytes = 64

var ownName = lazyregexp.New(`^[\pL_][\pL\pM\pN_-]*( [\pL\pM\pN_-]+)*$`)

// IsName reports whether an input, a binding or a part may have this name: letters and digits of any script,
// _ and -, with single spaces between words. Nothing in one means anything to a shell, a placeholder or Markdown.
func IsName(name string) bool { return len(name) <= maxOwnNameBytes && ownName().MatchString(name) }
