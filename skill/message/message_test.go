package message_test

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
)

func TestAnEventCountsOnlyOnceItIsWhole(t *testing.T) {
	text := "\ufeff: hello\r\n\r\nevent: tide\r\ndata: high\r\ndata:water\r\nid: 1\r\n\r\ndata: cut sh"
	stream := message.NewStream(iotest.OneByteReader(strings.NewReader(text)), skill.OverEvents)
	m, err := stream.Next()
	require.NoError(t, err)
	require.Equal(t, message.Message{Event: "tide", Data: []byte("high\nwater")}, m)
	_, err = stream.Next()
	require.ErrorIs(t, err, io.EOF)
}

func TestDialectsAreUnframed(t *testing.T) {
	socketIO := skill.Receive{Dialect: skill.SocketIO}
	require.Equal(t, []message.Message{{Event: message.Acknowledged, Data: []byte(`{"a":1}`)}}, message.Decode(socketIO, "7", []byte(`437[{"a":1}]`)))
	require.Empty(t, message.Decode(socketIO, "7", []byte(`436[{"a":1}]`)), "it acknowledges another message")
	require.Empty(t, message.Decode(socketIO, "7", []byte(`42/other,["tide",1]`)), "it is of another namespace")

	signalR := skill.Receive{Dialect: skill.SignalR}
	require.Equal(t, []message.Message{{Data: []byte(`{}`)}, {Data: []byte(`{"type":6}`)}}, message.Decode(signalR, "", []byte("{}\x1e{\"type\":6}\x1e")))
}

func TestASecondAnswerIsNotDroppedInSilence(t *testing.T) {
	collector, err := message.NewCollector(skill.Receive{Take: skill.TakeOnly}, nil)
	require.NoError(t, err)
	require.NoError(t, collector.Add(message.Message{Data: []byte(`{"row":1}`)}))
	require.ErrorIs(t, collector.Add(message.Message{Data: []byte(`{"row":2}`)}), message.ErrSeveral)
}

func FuzzMessagesAreNoLargerThanTheirSource(f *testing.F) {
	for _, seed := range []string{"data: {\"a\":1}\n\n", "{}\n[1]\n", `42/a,1["b",{}]`, "{}\x1e"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		all := message.Decode(skill.Receive{Dialect: skill.SignalR}, "", data)
		for _, over := range []string{skill.OverEvents, skill.OverLines} {
			stream := message.NewStream(bytes.NewReader(data), over)
			for m, err := stream.Next(); err == nil; m, err = stream.Next() {
				all = append(all, m)
			}
		}
		for _, m := range all {
			require.LessOrEqual(t, len(m.Data), len(data))
		}
		for _, m := range append(all, message.Decode(skill.Receive{Dialect: skill.SocketIO}, "", data)...) {
			require.NotNil(t, m.Tree())
		}
	})
}
