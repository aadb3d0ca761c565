package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/config/security"
)

// probe connects to one address by hand, since a client retries and then reports only that the connection closed.
type probe struct {
	cluster *Cluster
	address string
	steps   []Step

	conn     net.Conn
	versions *kmsg.ApiVersionsResponse
	brokers  []Broker
}

func (p *probe) failure() *Problem {
	problem, _ := errors.AsType[*Problem](p.steps[len(p.steps)-1].Err)
	return problem
}

// refusal reports that the broker does not accept our TLS or login settings. what follows the address in a sentence.
func (p *probe) refusal(what, try string) *Problem {
	return &Problem{What: p.address + " " + what, Try: try, Cause: errRefused}
}

func (p *probe) took() (total time.Duration) {
	for _, step := range p.steps {
		total += step.Took
	}
	return total
}

func (p *probe) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, step := range []struct {
		name string
		take func(context.Context) (string, error)
	}{{stepLookup, p.lookUp}, {stepTCP, p.dial}, {stepTLS, p.secure}, {stepLogin, p.logIn}, {stepMetadata, p.describe}} {
		began := time.Now()
		detail, err := step.take(ctx)
		if _, explained := errors.AsType[*Problem](err); err != nil && !explained {
			err = p.cluster.Unreachable(p.address, err)
		}
		p.steps = append(p.steps, Step{step.name, p.address, detail, err, time.Since(began)})
		if err != nil {
			return
		}
	}
}

func (p *probe) host() string {
	host, _, _ := net.SplitHostPort(p.address)
	return host
}

func (p *probe) lookUp(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, _, _ := net.SplitHostPort(p.cluster.routed(p.address))
	found, err := net.DefaultResolver.LookupHost(ctx, host)
	return strings.Join(found, " "), err
}

// open makes a connection that closes when ctx ends.
func (p *probe) open(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", p.cluster.routed(p.address))
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}

func (p *probe) dial(ctx context.Context) (_ string, err error) {
	if p.conn, err = p.open(ctx); err != nil {
		return "", err
	}
	return "connected to " + p.conn.RemoteAddr().String(), nil
}

// secure ends with a first request, since under TLS 1.3 that is when a broker refuses a client's certificate.
func (p *probe) secure(ctx context.Context) (detail string, err error) {
	access := p.cluster.access
	if access.TLS == nil {
		if p.versions, err = askVersions(p.conn); err != nil && !timedOut(err) && p.speaksTLS(ctx) {
			return "", p.refusal("uses TLS, but this connection is plaintext",
				"Set security.protocol to SSL or SASL_SSL")
		}
		return "not used", err
	}
	config, asked := access.TLS.Config(p.host()), false
	show := config.GetClientCertificate
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		asked = true
		return show(request)
	}
	conn, err := handshake(ctx, p.conn, config)
	if err == nil {
		p.conn = conn
		p.versions, err = askVersions(conn)
	}
	_, refused := explainRefusal(p.address, err)
	switch {
	case err == nil:
		state := conn.ConnectionState()
		return fmt.Sprintf("%s, certificate of %s, %s", tls.VersionName(state.Version), state.PeerCertificates[0].Subject, cmp.Or(access.Unverified(), "verified")), nil
	case timedOut(err):
	case asked && !access.TLS.HasCertificate():
		err = p.refusal("requests a client certificate, but none is configured",
			"Set ssl.keystore.location, or ssl.certificate.location and ssl.key.location")
	case asked:
		err = p.refusal("rejected the client certificate",
			"Check that it has not expired, and that the broker trusts its issuer")
	case !refused && p.speaksPlainKafka(ctx):
		err = p.refusal("is a plaintext listener, but this connection uses TLS",
			"Use the port of the TLS listener, or set security.protocol to PLAINTEXT or SASL_PLAINTEXT")
	}
	return "", err
}

func timedOut(err error) bool {
	return errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
}

// speaksTLS only looks: any certificate or alert will do, and nothing is sent over the connection.
func (p *probe) speaksTLS(ctx context.Context) bool {
	conn, err := p.open(ctx)
	if err == nil {
		_, err = handshake(ctx, conn, &tls.Config{ServerName: p.host(), RootCAs: x509.NewCertPool()})
	}
	_, speaks := explainRefusal(p.address, err)
	return speaks
}

func (p *probe) speaksPlainKafka(ctx context.Context) bool {
	conn, err := p.open(ctx)
	if err == nil {
		_, err = askVersions(conn)
	}
	return err == nil
}

func (p *probe) logIn(ctx context.Context) (string, error) {
	access := p.cluster.access
	if access.Login == nil {
		return "not used", nil
	}
	name := access.Login.Name()
	offer, err := askMechanisms(p.conn, name)
	switch {
	case err != nil:
		return "", err
	case offer.ErrorCode == kerr.UnsupportedSaslMechanism.Code:
		return "", p.refusal("does not support the SASL mechanism "+name,
			"Set sasl.mechanism to one of "+strings.Join(offer.SupportedMechanisms, ", "))
	case offer.ErrorCode != 0:
		return "", p.refusal("does not accept SASL logins",
			"Use the port of the SASL listener, or set security.protocol to PLAINTEXT or SSL")
	}
	if access.User != "" {
		name += " as " + access.User
	}
	if err = p.authenticate(ctx); err == nil || timedOut(err) {
		return name, err
	}
	if _, before := errors.AsType[*security.CredentialError](err); before {
		return "", err
	}
	// The broker's own message is omitted, since some brokers repeat the token in it.
	return "", p.refusal("rejected the login with "+name, checkCredentials)
}

func (p *probe) authenticate(ctx context.Context) error {
	session, message, err := p.cluster.access.Login.Authenticate(ctx, p.address)
	for done := false; err == nil && (!done || len(message) > 0); {
		var reply kmsg.SASLAuthenticateResponse
		if err = exchange(p.conn, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}, &reply); err == nil {
			err = kerr.ErrorForCode(reply.ErrorCode)
		}
		message = nil
		if err == nil && !done {
			done, message, err = session.Challenge(reply.SASLAuthBytes)
		}
	}
	return err
}

func (p *probe) describe(ctx context.Context) (string, error) {
	const version = 4
	reply := kmsg.MetadataResponse{Version: version}
	err := exchange(p.conn, &kmsg.MetadataRequest{Version: version, Topics: []kmsg.MetadataRequestTopic{}}, &reply)
	if err == nil {
		p.brokers = ReadMetadata(&reply).Brokers
		return fmt.Sprintf("cluster %s; brokers: %d", *cmp.Or(reply.ClusterID, new("with no id")), len(p.brokers)), nil
	}
	if p.cluster.access.Login != nil || timedOut(err) {
		return "", err
	}
	if conn, failed := p.cluster.Dial(ctx, "tcp", p.cluster.routed(p.address)); failed == nil {
		defer conn.Close()
		if offer, failed := askMechanisms(conn, "NONE"); failed == nil && len(offer.SupportedMechanisms) > 0 {
			return "", p.refusal("requires a SASL login, but none is configured",
				"Set security.protocol to SASL_SSL or SASL_PLAINTEXT, and sasl.mechanism to one of "+
					strings.Join(offer.SupportedMechanisms, ", "))
		}
	}
	return "", err
}

func askVersions(conn net.Conn) (*kmsg.ApiVersionsResponse, error) {
	var reply kmsg.ApiVersionsResponse
	return &reply, exchange(conn, &kmsg.ApiVersionsRequest{}, &reply)
}

func askMechanisms(conn net.Conn, wanted string) (*kmsg.SASLHandshakeResponse, error) {
	reply := kmsg.SASLHandshakeResponse{Version: 1}
	return &reply, exchange(conn, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: wanted}, &reply)
}

// exchange is for the versions of a request whose reply has the plain header, which every broker since 1.0 takes.
func exchange(conn net.Conn, request kmsg.Request, reply kmsg.Response) error {
	const largest, correlationField = 16 << 20, 4
	if err := conn.SetDeadline(time.Now().Add(dialTimeout)); err != nil {
		return err
	}
	if _, err := conn.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID("batchscope")).AppendRequest(nil, request, 1)); err != nil {
		return err
	}
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return err
	}
	if size < correlationField || size > largest {
		return errors.New("the server at this address is not a Kafka broker")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(conn, body); err != nil {
		return err
	}
	return reply.ReadFrom(body[correlationField:])
}
