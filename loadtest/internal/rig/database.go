package rig

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
)

// commitMessage is COMMIT as pgx sends it: a simple query, with its length.
var commitMessage = []byte("Q\x00\x00\x00\x0bcommit\x00")

// DatabaseFaults are the chances, each from 0 to 1, that a connection breaks.
type DatabaseFaults struct {
	Seed uint64
	// LostCommit breaks it before the server hears a COMMIT.
	LostCommit float64
	// LostCommitAnswer breaks it after the server has committed.
	LostCommitAnswer float64
	// LostAnswer breaks it after the server has acted on any other message.
	LostAnswer float64
}

// DatabaseFaultCounts says how many connections broke in each way.
type DatabaseFaultCounts struct{ LostCommits, LostCommitAnswers, LostAnswers, Dropped int }

// A DatabaseProxy carries unencrypted PostgreSQL connections, and breaks them on demand.
type DatabaseProxy struct {
	listener net.Listener
	server   string

	mu      sync.Mutex
	clients map[net.Conn]bool
	faults  DatabaseFaults
	// Commits have their own random sequence, so that other traffic does not change which of them fail.
	commits, others *rand.Rand
	counts          DatabaseFaultCounts
}

// NewDatabaseProxy listens on loopback for the server at that host and port.
func NewDatabaseProxy(ctx context.Context, server string) (*DatabaseProxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &DatabaseProxy{listener: listener, server: server, clients: map[net.Conn]bool{}}
	p.SetFaults(DatabaseFaults{})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.carry(client)
		}
	}()
	return p, nil
}

// Address is the proxy's host and port.
func (p *DatabaseProxy) Address() string { return p.listener.Addr().String() }

// SetFaults replaces the faults. The zero value ends them.
func (p *DatabaseProxy) SetFaults(faults DatabaseFaults) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.commits, p.others = faults, rand.New(rand.NewPCG(faults.Seed, 0)), rand.New(rand.NewPCG(faults.Seed, 1))
}

// Injected counts the faults so far.
func (p *DatabaseProxy) Injected() DatabaseFaultCounts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts
}

// DropAll breaks every open connection.
func (p *DatabaseProxy) DropAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for client := range p.clients {
		_ = client.Close()
		p.counts.Dropped++
	}
	clear(p.clients)
}

// Close stops the proxy.
func (p *DatabaseProxy) Close() {
	_ = p.listener.Close()
	p.DropAll()
}

func (p *DatabaseProxy) carry(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	p.clients[client] = true
	p.mu.Unlock()

	var answerIsLost atomic.Bool
	go func() {
		defer client.Close()
		relay(client, server, func([]byte) bool { return !answerIsLost.Load() })
	}()
	relay(server, client, func(message []byte) bool {
		arrives, answered := p.fate(message)
		if !answered {
			answerIsLost.Store(true)
		}
		return arrives
	})
	p.mu.Lock()
	delete(p.clients, client)
	p.mu.Unlock()
}

func (p *DatabaseProxy) fate(message []byte) (arrives, answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	commits, random := bytes.Equal(message, commitMessage), p.others
	if commits {
		random = p.commits
	}
	switch draw := random.Float64(); {
	case commits && draw < p.faults.LostCommit:
		p.counts.LostCommits++
		return false, false
	case commits && draw < p.faults.LostCommit+p.faults.LostCommitAnswer:
		p.counts.LostCommitAnswers++
		return true, false
	case !commits && draw < p.faults.LostAnswer:
		p.counts.LostAnswers++
		return true, false
	}
	return true, true
}

// relay copies from one connection to the other, until either fails or passes returns false for the bytes read.
func relay(to, from net.Conn, passes func([]byte) bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !passes(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
