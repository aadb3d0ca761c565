// Package security turns settings into TLS and logins. No error that it returns holds a secret.
package security

import (
	"context"

	"github.com/twmb/franz-go/pkg/sasl"

	"batchscope/kafka/config/settings"
)

// Access is what it takes to be let in by a cluster's brokers.
type Access struct {
	// TLS and Login are nil where the protocol has none.
	TLS   *TLS
	Login sasl.Mechanism
	// User is who logs in, where that is known beforehand.
	User string
}

// Load reads the stores and checks the credentials' form. It connects to nothing.
func Load(chosen settings.Settings) (access Access, err error) {
	if chosen.UsesTLS() {
		if access.TLS, err = loadTLS(chosen, ""); err != nil {
			return access, err
		}
	}
	if chosen.UsesSASL() {
		access.Login, access.User, err = loadLogin(chosen)
	}
	if err == nil && chosen.AssumesPlaintext() {
		access.Login = localLogin{access.Login, chosen}
	}
	return access, err
}

// localLogin keeps a login on this machine, since a broker on a forwarded port may advertise a remote address.
type localLogin struct {
	sasl.Mechanism
	chosen settings.Settings
}

func (l localLogin) Authenticate(ctx context.Context, address string) (sasl.Session, []byte, error) {
	if err := l.chosen.CheckLoginTo(address); err != nil {
		return nil, nil, &CredentialError{err.Error()}
	}
	return l.Mechanism.Authenticate(ctx, address)
}

// Unverified says which check of the brokers' certificates is off, and is "" if none is.
func (a Access) Unverified() string {
	switch {
	case a.TLS == nil:
	case !a.TLS.verify:
		return "TLS unverified"
	case !a.TLS.checkHost:
		return "TLS host unverified"
	}
	return ""
}
