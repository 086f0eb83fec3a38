// Package manual holds the tests of README.md and docs.
package manual
