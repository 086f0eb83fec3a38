// Package correct makes a user's changes to a skill. It does no I/O.
package correct
