package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice what is in use before it collects. That is quick for small answers, but
// doubles the memory of a large one. A large answer is mostly text, which costs the collector next to nothing.
const (
	largeHeapBytes     = 16 << 20
	smallHeapGCPercent = 100
	largeHeapGCPercent = 20
)

// paceGarbageCollection has garbage collected sooner whenever the heap is large, unless the user has set GOGC.
func paceGarbageCollection() {
	if os.Getenv("GOGC") == "" {
		afterNextCollection(smallHeapGCPercent)
	}
}

func afterNextCollection(percent int) {
	// Nothing refers to the new object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*int), func(percent int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		wanted := smallHeapGCPercent
		if live[0].Value.Uint64() > largeHeapBytes {
			wanted = largeHeapGCPercent
		}
		if wanted != percent {
			debug.SetGCPercent(wanted)
		}
		afterNextCollection(wanted)
	}, percent)
}
