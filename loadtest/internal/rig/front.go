package rig

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strconv"
	"sync/atomic"
)

// ReplicaHeader sends a request to the replica with that index, if it is up.
const ReplicaHeader = "Rig-Replica"

// newFront is a load balancer that takes the live replicas in turn, and never retries.
func newFront(replicas []*Replica) http.Handler {
	var turn atomic.Uint32
	return &httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 256},
		ErrorLog:  log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			first, err := strconv.ParseUint(r.In.Header.Get(ReplicaHeader), 10, 8)
			if err != nil {
				first = uint64(turn.Add(1))
			}
			// With no replica up the host stays empty, which gives a 502.
			r.Out.URL.Scheme, r.Out.URL.Host = "http", ""
			for i := range uint64(len(replicas)) {
				if address := replicas[(first+i)%uint64(len(replicas))].address.Load(); address != nil {
					r.Out.URL.Host = *address
					return
				}
			}
		},
	}
}
