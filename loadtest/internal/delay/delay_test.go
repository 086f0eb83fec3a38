package delay

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// echoThrough connects, through a proxy, to a server that sends back what it gets.
func echoThrough(t *testing.T, oneWay time.Duration) (conn *net.TCPConn, stop func()) {
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener
	}
	server, front := listen(), listen()
	go func() {
		if conn, err := server.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()
	stop = Serve(front, server.Addr().String(), oneWay)
	t.Cleanup(stop)
	conn, err := net.DialTCP("tcp", nil, front.Addr().(*net.TCPAddr))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn, stop
}

func TestANewConnectionCostsTwoRoundTripsAndAUsedOneOne(t *testing.T) {
	const oneWay = 10 * time.Millisecond
	began := time.Now()
	conn, stop := echoThrough(t, oneWay)
	for _, atLeast := range []time.Duration{4 * oneWay, 2 * oneWay} {
		_, err := conn.Write([]byte{1})
		require.NoError(t, err)
		_, err = conn.Read(make([]byte, 1))
		require.NoError(t, err)
		require.GreaterOrEqual(t, time.Since(began), atLeast)
		began = time.Now()
	}
	stop()
	_, err := conn.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF, "stopping closes open connections")
}

func TestBytesArriveWholeAfterTheSenderHasClosed(t *testing.T) {
	conn, _ := echoThrough(t, time.Millisecond)
	sent := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	_, err := conn.Write(sent)
	require.NoError(t, err)
	require.NoError(t, conn.CloseWrite())
	got, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.True(t, bytes.Equal(sent, got))
}

func TestALongResponseIsDelayedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const oneWay = 50 * time.Millisecond
		sender, from := net.Pipe()
		to, receiver := net.Pipe()
		chunks := make(chan chunk, chunksInFlight)
		go receive(t.Context(), from, chunks, oneWay)
		go func() { _ = deliver(t.Context(), chunks, to) }()
		began := time.Now()
		_, err := sender.Write(make([]byte, 20*chunkBytes))
		require.NoError(t, err)
		require.NoError(t, sender.Close())
		n, err := io.Copy(io.Discard, receiver)
		require.NoError(t, err)
		require.EqualValues(t, 20*chunkBytes, n)
		require.Equal(t, oneWay, time.Since(began))
	})
}
