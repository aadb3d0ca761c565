package kafkatest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/youmark/pkcs8"
)

// Authority is a certificate authority made for one test.
type Authority struct {
	Certificate *x509.Certificate
	t           testing.TB
	key         *ecdsa.PrivateKey
}

// NewAuthority makes one.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{t: t, key: newKey(t)}
	a.Certificate = &x509.Certificate{Subject: pkix.Name{CommonName: Name("authority")}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	a.Certificate = a.Sign(a.Certificate, a.key.Public())
	return a
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	return key
}

// Sign makes a certificate that is good for a day.
func (a *Authority) Sign(template *x509.Certificate, public crypto.PublicKey) *x509.Certificate {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, a.Certificate, public, a.key)
	Must(a.t, err)
	signed, err := x509.ParseCertificate(der)
	Must(a.t, err)
	return signed
}

// Issue makes a key and its certificate, for a common name and any IP addresses.
func (a *Authority) Issue(name string, addresses ...string) tls.Certificate {
	template, key := &x509.Certificate{Subject: pkix.Name{CommonName: name}}, newKey(a.t)
	for _, address := range addresses {
		template.IPAddresses = append(template.IPAddresses, net.ParseIP(address))
	}
	leaf := a.Sign(template, key.Public())
	return tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key, Leaf: leaf}
}

// Server is the TLS of a server on loopback that trusts the authority's clients.
func (a *Authority) Server(clients tls.ClientAuthType) *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(a.Certificate)
	return &tls.Config{Certificates: []tls.Certificate{a.Issue("broker", "127.0.0.1")}, ClientCAs: pool, ClientAuth: clients}
}

// CertificatePEM writes a certificate.
func CertificatePEM(certificate *x509.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
}

// KeyPEM writes a key, encrypted unless password is "".
func KeyPEM(t testing.TB, identity tls.Certificate, password string) string {
	der, err := pkcs8.MarshalPrivateKey(identity.PrivateKey, []byte(password), nil)
	Must(t, err)
	kind := "PRIVATE KEY"
	if password != "" {
		kind = "ENCRYPTED " + kind
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// Folder is a folder that ends with the test.
type Folder struct {
	Dir string
	t   testing.TB
}

// NewFolder makes one.
func NewFolder(t testing.TB) Folder { return Folder{t.TempDir(), t} }

// Path is that of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Write writes lines to a file, and returns its path.
func (f Folder) Write(name string, lines ...string) string {
	f.t.Helper()
	Must(f.t, os.WriteFile(f.Path(name), []byte(strings.Join(lines, "\n")), 0o600))
	return f.Path(name)
}
