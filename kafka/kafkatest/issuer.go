package kafkatest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// Issuer stands in for an OAuth server that gives signed tokens to one client.
type Issuer struct {
	URL string
	// Keys is the JSON Web Key Set that verifies its tokens.
	Keys string
	// Issued counts the tokens, and Life is how many seconds each is good for.
	Issued, Life atomic.Int64
}

// NewIssuer starts one on loopback.
func NewIssuer(t testing.TB, client, secret string) *Issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	Must(t, err)
	encode := base64.RawURLEncoding.EncodeToString
	issuer := &Issuer{Keys: fmt.Sprintf(`{"keys":[{"kty":"RSA","kid":"1","alg":"RS256","use":"sig","e":"AQAB","n":%q}]}`, encode(key.N.Bytes()))}
	issuer.Life.Store(3600)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, given, _ := r.BasicAuth(); id != client || given != secret || r.FormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, "not "+given+r.FormValue("client_secret"))
			return
		}
		now, life := time.Now().Unix(), issuer.Life.Load()
		claims := fmt.Appendf(nil, `{"sub":%q,"iss":"test","aud":"kafka","scope":"kafka","iat":%d,"exp":%d,"jti":"%d"}`, client, now, now+life, issuer.Issued.Add(1))
		signed := encode([]byte(`{"alg":"RS256","kid":"1"}`)) + "." + encode(claims)
		digest := sha256.Sum256([]byte(signed))
		// A key of this size signs any digest, and a bad signature would fail the test.
		signature, _ := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
		fmt.Fprintf(w, `{"access_token":"%s.%s","token_type":"Bearer","expires_in":%d}`, signed, encode(signature), life)
	}))
	t.Cleanup(server.Close)
	issuer.URL = server.URL + "/token"
	return issuer
}
