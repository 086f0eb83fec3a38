// Package delay puts a network's latency in front of a server on this machine.
//
// Every byte arrives a fixed time after it was sent, in each direction, and a new connection costs one round trip
// first, as TCP's handshake does. Nothing is lost or reordered, and the bandwidth is not limited.
package delay

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	chunkBytes = 64 << 10
	// chunksInFlight bounds a connection's memory at 64 MiB each way, which is far more than a page.
	chunksInFlight = 1024
)

// Serve relays each of the listener's connections to the server's address. The function that it returns closes the
// listener and every connection.
func Serve(listener net.Listener, server string, oneWay time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { relay(ctx, client, server, oneWay) })
		}
	})
	return func() {
		cancel()
		_ = listener.Close()
		running.Wait()
	}
}

func relay(ctx context.Context, client net.Conn, address string, oneWay time.Duration) {
	defer func() { _ = client.Close() }()
	if pause.For(ctx, 2*oneWay) != nil {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _, _ = client.Close(), server.Close() })
	var directions sync.WaitGroup
	for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
		chunks := make(chan chunk, chunksInFlight)
		directions.Go(func() { receive(ctx, from, chunks, oneWay) })
		directions.Go(func() {
			if deliver(ctx, chunks, to) != nil {
				hangUp()
			}
		})
	}
	directions.Wait()
}

// A chunk is what one read gave.
type chunk struct {
	data []byte
	// last says that the sender has closed its side. That news is delayed like any other.
	last bool
	due  time.Time
}

// receive does not wait for earlier chunks to be delivered, so a long response is delayed once and not for each chunk.
func receive(ctx context.Context, from net.Conn, chunks chan<- chunk, oneWay time.Duration) {
	buffer := make([]byte, chunkBytes)
	for last := false; !last; {
		n, err := from.Read(buffer)
		last = err != nil
		select {
		case chunks <- chunk{bytes.Clone(buffer[:n]), last, time.Now().Add(oneWay)}:
		case <-ctx.Done():
			return
		}
	}
}

func deliver(ctx context.Context, chunks <-chan chunk, to net.Conn) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c := <-chunks:
			if err := pause.For(ctx, time.Until(c.due)); err != nil {
				return err
			}
			if _, err := to.Write(c.data); err != nil {
				return err
			}
			if c.last {
				return closeWrite(to)
			}
		}
	}
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}
