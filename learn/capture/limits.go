package capture

// The package comment states these limits.
const (
	maxExchanges      = 20_000
	maxBodyBytes      = 16 << 20
	maxRecordingBytes = 256 << 20
	// itemBytes is charged for each thing kept, so that a flood of empty messages is bounded too.
	itemBytes = 64
)

// A budget is the room that a recording has used.
type budget struct {
	usedBytes int
	omitted   int
}

// reserve reports whether something of this size may be kept, and counts it either way.
func (b *budget) reserve(size int) bool {
	if size > maxBodyBytes || b.usedBytes+size+itemBytes > maxRecordingBytes {
		b.omitted++
		return false
	}
	b.usedBytes += size + itemBytes
	return true
}
