package security_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"batchscope/kafka/config/security"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/kafkatest"
)

// Authenticate only builds the first message, so nothing is dialed.
func TestAnAssumedPlaintextLoginIsNotMadeToAnAdvertisedRemoteAddress(t *testing.T) {
	entries, err := settings.ParsePairs("bootstrap.servers=localhost:1", "sasl.mechanism=plain",
		"sasl.username=u", "sasl.password=p")
	kafkatest.Must(t, err)
	assumed := settings.Entry{Name: settings.SecurityProtocol, Value: "sasl_plaintext", Assumed: true}
	chosen, err := settings.Settings{}.Apply(append(entries, assumed)...)
	kafkatest.Must(t, err)
	access, err := security.Load(chosen)
	kafkatest.Must(t, err)

	_, _, err = access.Login.Authenticate(t.Context(), "127.0.0.1:1")
	kafkatest.Must(t, err)
	_, message, err := access.Login.Authenticate(t.Context(), "remote.test:1")
	kafkatest.Says(t, err, "remote.test:1 without TLS")
	kafkatest.Equal(t, "the message", message, nil)
}

func TestAClientSecretDoesNotFollowARedirectElsewhere(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the request was sent on")
	}))
	defer elsewhere.Close()
	endpoint := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer endpoint.Close()
	chosen, err := settings.Settings{}.With("security.protocol=sasl_plaintext", "sasl.mechanism=oauthbearer",
		settings.TokenEndpoint+"="+endpoint.URL, settings.OAuthClient+"=c", settings.OAuthSecret+"=s")
	kafkatest.Must(t, err)
	access, err := security.Load(chosen)
	kafkatest.Must(t, err)

	_, _, err = access.Login.Authenticate(t.Context(), "127.0.0.1:1")
	kafkatest.Says(t, err, "it redirects to "+elsewhere.URL)
}
