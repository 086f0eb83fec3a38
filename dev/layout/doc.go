// Package layout holds the repository's import rules, as a test. They are what
// keeps the agent's program light and makes data run one way.
package layout
