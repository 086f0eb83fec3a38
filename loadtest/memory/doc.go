// Package memory has a benchmark of the memory and the time that the wayfare program needs for a large answer.
//
//	go test ./loadtest/memory -bench . -benchtime 1x
package memory
