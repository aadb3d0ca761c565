package security

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"batchscope/kafka/config/settings"
)

// TLS is whom a client trusts, and the certificate that it shows.
type TLS struct {
	// roots is nil for the system's.
	roots             *x509.CertPool
	own               tls.Certificate
	verify, checkHost bool
	least, most       uint16
}

func loadTLS(chosen settings.Settings, prefix string) (t *TLS, err error) {
	t = &TLS{verify: chosen.Value(prefix+settings.Verification) == "true", checkHost: chosen.Value(prefix+settings.HostCheck) == "https"}
	if t.least, t.most, err = versions(chosen.Value(prefix + settings.TLSVersions)); err != nil {
		return nil, chosen.Blame(prefix+settings.TLSVersions, err)
	}
	s := stores{chosen, prefix}
	if t.roots, err = s.authorities(); err != nil {
		return nil, err
	}
	t.own, err = s.identity()
	return t, err
}

func versions(list string) (least, most uint16, err error) {
	least, most = tls.VersionTLS12, tls.VersionTLS13
	switch has12, has13 := strings.Contains(list, "1.2"), strings.Contains(list, "1.3"); {
	case list == "" || has12 && has13:
	case has12:
		most = tls.VersionTLS12
	case has13:
		least = tls.VersionTLS13
	default:
		err = errors.New("only TLSv1.2 and TLSv1.3 are supported")
	}
	return least, most, err
}

// HasCertificate reports whether the client has one of its own to show.
func (t *TLS) HasCertificate() bool { return t.own.PrivateKey != nil }

// Config is for one host, or with "" for an HTTP client, which fills that in.
func (t *TLS) Config(host string) *tls.Config {
	config := &tls.Config{
		ServerName: host, RootCAs: t.roots, MinVersion: t.least, MaxVersion: t.most,
		// Go would hold back a certificate that it thinks unwelcome, and the broker's refusal would then mislead.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &t.own, nil },
	}
	// Go's own check cannot leave out the host name alone, nor take it from the common name.
	config.InsecureSkipVerify = host != "" || !t.verify || !t.checkHost
	if config.InsecureSkipVerify && t.verify {
		config.VerifyConnection = func(state tls.ConnectionState) error { return t.check(host, state.PeerCertificates) }
	}
	return config
}

func (t *TLS) check(host string, chain []*x509.Certificate) error {
	options := x509.VerifyOptions{Roots: t.roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	leaf := *chain[0]
	if _, err := leaf.Verify(options); err != nil || !t.checkHost {
		return err
	}
	// Java and librdkafka take the common name of a certificate that lists no DNS name, and many brokers have such.
	if len(leaf.DNSNames) == 0 && leaf.Subject.CommonName != "" {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	return leaf.VerifyHostname(host)
}
