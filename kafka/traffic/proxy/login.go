package proxy

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"batchscope/kafka/traffic/wire"
)

// A renewal waits behind the client's requests, and a JoinGroup can take minutes.
const firstLoginWithin = 30 * time.Second

// logInIfDue logs in before the first request, and again before the session ends, since the broker would then close the connection.
func (l *link) logInIfDue() error {
	mechanism := l.proxy.cluster.Login()
	if mechanism == nil || time.Now().Before(l.renewAt) {
		return nil
	}
	if l.renewAt.IsZero() {
		defer time.AfterFunc(firstLoginWithin, func() { l.broker.Close() }).Stop()
	}
	lifetime, err := l.logIn(l.proxy.life, mechanism)
	if err != nil {
		return l.proxy.cluster.Unreachable(l.peer.Address, err)
	}
	// Apache Kafka closes a connection that logs in again within a second.
	const leastGap = 1100 * time.Millisecond
	l.renewAt = time.Now().Add(max(leastGap, lifetime/4*3))
	return nil
}

func (l *link) logIn(ctx context.Context, mechanism sasl.Mechanism) (lifetime time.Duration, err error) {
	session, token, err := mechanism.Authenticate(ctx, l.peer.Address)
	if err != nil {
		return 0, err
	}
	var handshake kmsg.SASLHandshakeResponse
	if err := l.ask(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: mechanism.Name()}, &handshake); err != nil {
		return 0, err
	}
	err = kerr.ErrorForCode(handshake.ErrorCode)
	for done := false; err == nil && (!done || len(token) > 0); {
		var reply kmsg.SASLAuthenticateResponse
		if err = l.ask(&kmsg.SASLAuthenticateRequest{Version: 1, SASLAuthBytes: token}, &reply); err == nil {
			err = kerr.ErrorForCode(reply.ErrorCode)
		}
		lifetime, token = time.Duration(reply.SessionLifetimeMillis)*time.Millisecond, nil
		if err == nil && !done {
			done, token, err = session.Challenge(reply.SASLAuthBytes)
		}
	}
	if lifetime <= 0 {
		lifetime = math.MaxInt64 / 2
	}
	return lifetime, err
}

// ask makes a request of the proxy's own, in a version with no tags.
func (l *link) ask(request kmsg.Request, reply kmsg.Response) error {
	// Replies are told apart by their order, so any id will do.
	const correlation = math.MaxInt32
	x := &exchange{header: wire.Header{Correlation: correlation}, own: make(chan []byte, 1)}
	l.forward(x, kmsg.NewRequestFormatter(kmsg.FormatterClientID(l.name.ID)).AppendRequest(nil, request, correlation))
	frame, answered := <-x.own
	if !answered {
		return io.EOF
	}
	body := kbin.Reader{Src: frame[wire.SizeField:]}
	body.Int32()
	reply.SetVersion(request.GetVersion())
	return reply.ReadFrom(body.Src)
}
