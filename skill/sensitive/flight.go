package sensitive

import "github.com/wayfare-market/wayfare/internal/lazyregexp"

var flightMarker = lazyregexp.New(`^\$(K[0-9a-f]{1,2}|undefined)$`)

// IsFlightMarker reports whether a value is how React refers to a form among a server action's arguments, or writes
// undefined there. It is the same for every user.
func IsFlightMarker(value string) bool { return flightMarker().MatchString(value) }
