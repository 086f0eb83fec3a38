package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANameInALinkOrAnOptionIsNoWrite(t *testing.T) {
	for _, name := range []string{"New York", "Mark Twain", "Order by price"} {
		assert.False(t, asksToWrite(name, true), name)
	}
	for _, action := range []string{"Delete draft", "Mark as read", "Book now", "Order"} {
		assert.True(t, asksToWrite(action, true), action)
	}
	assert.True(t, asksToWrite("Post comment", false))
}
