// Package otlp carries spans to an OpenTelemetry collector, over HTTP or gRPC.
//
// The SDK's own exporters both import gRPC's library, whose debug page runs a template.
// The linker then keeps every method, and the program is 30% larger for all users.
package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	prefix, tracesPrefix = "OTEL_EXPORTER_OTLP_", "OTEL_EXPORTER_OTLP_TRACES_"
	grpcPath             = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
)

// variable gives the name that applies, which is that for traces if it is set, and its value.
func variable(suffix string) (name, value string) {
	if value := strings.TrimSpace(os.Getenv(tracesPrefix + suffix)); value != "" {
		return tracesPrefix + suffix, value
	}
	return prefix + suffix, strings.TrimSpace(os.Getenv(prefix + suffix))
}

// FromEnvironment reads the standard variables. It gives nil if they name no collector, and connects to nothing.
func FromEnvironment() (*Collector, error) {
	name, endpoint := variable("ENDPOINT")
	if endpoint == "" {
		return nil, nil
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not a URL such as http://localhost:4318", name)
	}
	protocol, protocolErr := choice("PROTOCOL", "http/protobuf", "grpc", "http/json")
	compression, compressionErr := choice("COMPRESSION", "none", "gzip")
	headers, headersErr := readHeaders()
	timeout, timeoutErr := readTimeout()
	trust, tlsErr := readTLS()
	if err := cmp.Or(protocolErr, compressionErr, headersErr, timeoutErr, tlsErr); err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust}
	// A redirect would turn the upload into a GET that succeeds, and pass the headers on.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &Collector{client: &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay}, headers: headers, grpc: protocol == "grpc", gzip: compression == "gzip"}
	switch {
	case c.grpc:
		address.Path = grpcPath
		transport.Protocols = &http.Protocols{}
		transport.Protocols.SetHTTP2(true)
		transport.Protocols.SetUnencryptedHTTP2(true)
	case !strings.HasPrefix(name, tracesPrefix):
		address = address.JoinPath("v1/traces")
	}
	c.url = address.String()
	return c, nil
}

// choice gives the first option if the variable is not set.
func choice(suffix string, options ...string) (string, error) {
	name, value := variable(suffix)
	if chosen := strings.ToLower(cmp.Or(value, options[0])); slices.Contains(options, chosen) {
		return chosen, nil
	}
	return "", fmt.Errorf("%s is %q: choose from %s", name, value, strings.Join(options, ", "))
}

func readHeaders() (http.Header, error) {
	name, list := variable("HEADERS")
	headers := http.Header{}
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		key, escaped, paired := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		// The pair is not quoted back, since it often holds a token.
		if key = strings.TrimSpace(key); !paired || key == "" || err != nil {
			return nil, fmt.Errorf("%s is not a list such as api-key=123,team=a%%2Cb", name)
		}
		headers.Add(key, value)
	}
	return headers, nil
}

func readTimeout() (time.Duration, error) {
	name, value := variable("TIMEOUT")
	millis, err := strconv.ParseUint(cmp.Or(value, "10000"), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q: give a number of milliseconds", name, value)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

func readTLS() (*tls.Config, error) {
	config := &tls.Config{}
	if name, path := variable("CERTIFICATE"); path != "" {
		authorities, err := os.ReadFile(path)
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s cannot be used: %w", name, cmp.Or(err, errors.New("the file holds no PEM certificate")))
		}
	}
	certificateName, certificate := variable("CLIENT_CERTIFICATE")
	if keyName, key := variable("CLIENT_KEY"); certificate != "" || key != "" {
		identity, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("%s and %s must name a certificate and its key: %w", certificateName, keyName, err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	return config, nil
}
