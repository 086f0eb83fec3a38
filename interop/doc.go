// Package interop checks the shipped programs against other people's tools, over
// their public interfaces alone. Its tests are behind the build tag "interop";
// "make interop" runs them.
package interop
