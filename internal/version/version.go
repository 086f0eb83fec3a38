// Package version names the build.
package version

import (
	"cmp"
	"runtime/debug"
)

// Current is what Go stamps: a tag, or the commit's time and hash, or "(devel)" outside a repository.
func Current() string {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(cmp.Or(build, &debug.BuildInfo{}).Main.Version, "(devel)")
}
