//go:build apache

package cli_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

var runnable = []string{"java", "python", "go", "kcat"}

// runCode runs what batchscope code prints, as a user would.
func runCode(t *testing.T, language string, environment []string, args ...string) (output string, err error) {
	code, folder := shell{t: t}.run(append([]string{"code", "--as", language}, args...)...).exits(0).out, kafkatest.NewFolder(t)
	var line []string
	switch language {
	case "java":
		line = []string{kafkatest.Script(), "java", "-XX:TieredStopAtLevel=1", folder.Write("Send.java", code)}
	case "python":
		kafkatest.InstallClient(t, "python")
		line = []string{filepath.Join(filepath.Dir(kafkatest.Script()), "clients", "run"), "python", folder.Write("send.py", code)}
	case "go":
		// From within this module, its franz-go is used.
		line = []string{"go", "run", "-race=false", folder.Write("main.go", code)}
	case "kcat":
		line = []string{"bash", folder.Write("send.sh", code)}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*kafkatest.Patience)
	defer cancel()
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env = slices.Concat(os.Environ(), environment, []string{"LC_ALL=C", "KCAT_CONFIG=" + os.DevNull})
	out, err := command.CombinedOutput()
	t.Logf("%.4000s\n%s", code, out)
	return string(out), err
}

// sending is what the proxy saw of a client's one Produce request, and the record that was stored.
type sending struct {
	Client, Acks, TransactionalID, Codec string
	Idempotent, Transactional            bool
	Record                               string
	Partition                            int32
	Timestamp                            int64
}

// observeSending gives send a new topic, and the flags that name it and the proxy.
func observeSending(t *testing.T, send func(target ...string)) sending {
	b, path := kafkatest.New(t), kafkatest.NewFolder(t).Path("run.jsonl")
	topic, proxy := b.Topic(7), on(t, b).start("proxy", "--port", "0", "--record", path)
	send(topic, "-b", strings.TrimSpace(proxy.awaitOutput("\n")), "-X", "client.id="+awkwardName)
	kafkatest.Eventually(t, func() error {
		for _, end := range b.Ends(topic) {
			if end > 0 {
				return nil
			}
		}
		return fmt.Errorf("%s is empty", topic)
	})
	proxy.interrupt().exits(0)
	stored := b.CommittedLog(topic)
	kafkatest.Equal(t, "the records stored", len(stored), 1)
	r := stored[0]
	seen := sending{Record: fmt.Sprintf("%#v %#v %#v", r.Key, r.Value, r.Headers), Partition: r.Partition, Timestamp: r.Timestamp.UnixMilli()}
	recorded, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	for _, line := range slices.Collect(bytes.Lines(recorded))[1:] {
		var e event.Event
		kafkatest.Must(t, json.Unmarshal(line, &e))
		if e.Request != nil && len(e.Request.Batches()) > 0 {
			request, batch := e.Request.Produce, e.Request.Batches()[0]
			seen.Client, seen.Acks, seen.Codec = e.Client.ID, request.Acks, batch.Codec.String()
			seen.TransactionalID, seen.Idempotent, seen.Transactional = strings.TrimSuffix(request.TransactionalID, topic), batch.ProducerID >= 0, batch.Transactional
		}
	}
	kafkatest.Equal(t, "the client that produced", seen.Client, awkwardName)
	return seen
}

const (
	awkwardName = "a\"b'c\\u0022 ${HOME} $(id) `id` é"
	awkwardText = awkwardName + " \\é\\\\u000a é\\u0041 */ # %s %% ! {0} \"\"\" | <1>\r\n\t\u2028\u202e😀\x7f\\\n"
)

// Each program costs a compilation, so each case checks many things. The crc32 and fnv1a keys go elsewhere by any other hash.
func TestTheCodeSendsWhatOurProducerSends(t *testing.T) {
	t.Parallel()
	everyByte := make([]byte, 256)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	with := func(pairs string, args ...string) []string {
		for pair := range strings.FieldsSeq(pairs) {
			args = append(args, "-X", pair)
		}
		return args
	}
	for name, c := range map[string]struct {
		args                  []string
		transaction, anywhere bool
	}{
		"defaults and awkward text": {args: with("", "--key", awkwardText, "--value", "-"+strings.Repeat(awkwardText, 800), "--timestamp", "2020-02-02T02:02:02Z",
			"-H", "twice=1", "-H", "twice", "-H", "empty=", "-H", awkwardName+"="+awkwardText, "-H", "binary=\xff\x01")},
		"crc32, bytes and a transaction": {transaction: true, args: with("partitioner=crc32 compression.type=gzip transaction.timeout.ms=50000",
			"--key", "\x00:\xfd\n", "--value", strings.Repeat(string(everyByte), 3))},
		"fnv1a and every limit": {args: with("partitioner=fnv1a acks=1 compression.type=zstd linger.ms=1 batch.size=0 retries=9 retry.backoff.ms=50 retry.backoff.max.ms=500 "+
			"max.in.flight=2 buffer.memory=100000 max.block.ms=50000 max.request.size=50000 request.timeout.ms=20000 delivery.timeout.ms=50000",
			"--key", "courier-é1", "--value", strings.Repeat(`{"a":"\n"}`, 50))},
		"an empty key and a tombstone":      {args: with("enable.idempotence=false", "--key=", "--tombstone")},
		"a fixed partition, an empty value": {args: with("partitioner=5 acks=0", "--key", "7", "--key-format", "int32", "--value=")},
		"round-robin and a null key":        {anywhere: true, args: with("partitioner=round-robin compression.type=lz4", "--value", strings.Repeat("it's ", 99))},
	} {
		args := func(target []string) []string {
			if c.transaction {
				target = append(target, "-X", "transactional.id="+awkwardName+target[0])
			}
			return slices.Concat(target, c.args)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours := observeSending(t, func(target ...string) { shell{t: t}.run(append([]string{"produce"}, args(target)...)...).exits(0) })
			for _, language := range runnable {
				t.Run(language, func(t *testing.T) {
					var output string
					theirs := observeSending(t, func(target ...string) {
						var err error
						output, err = runCode(t, language, nil, args(target)...)
						kafkatest.Must(t, err)
					})
					kafkatest.Equal(t, "it says where the record went", strings.Contains(output, fmt.Sprint("partition ", theirs.Partition)), true)
					if language == "kcat" || !slices.Contains(c.args, "--timestamp") {
						theirs.Timestamp = ours.Timestamp
					}
					if c.anywhere {
						theirs.Partition = ours.Partition
					}
					kafkatest.Equal(t, "what it sent", theirs, ours)
				})
			}
		})
	}
}

// The broker wants a certificate and a password, and then refuses the record. So one run shows both the login and the failure.
func TestTheCodeLogsInFromTheEnvironmentAndReportsAFailure(t *testing.T) {
	t.Parallel()
	const secret = `a"b\c 'd' $e;`
	authority, folder, roots := kafkatest.NewAuthority(t), kafkatest.NewFolder(t), x509.NewCertPool()
	roots.AddCert(authority.Certificate)
	small := kfake.BrokerConfigs(map[string]string{"message.max.bytes": "100"})
	mutual := kfake.TLS(&tls.Config{Certificates: []tls.Certificate{authority.Issue("broker", "127.0.0.1")}, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert})
	address := kafkatest.Guarded(t, small, mutual, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "admin", secret))
	identity := authority.Issue("admin")
	file := folder.Write("kcat.conf", "bootstrap.servers="+address, "security.protocol=sasl_ssl", "sasl.mechanism=SCRAM-SHA-512", "sasl.username=other", "sasl.password=other",
		"ssl.ca.location="+folder.Write("ca.pem", kafkatest.CertificatePEM(authority.Certificate)),
		"ssl.certificate.location="+folder.Write("client.pem", kafkatest.CertificatePEM(identity.Leaf)),
		"ssl.key.location="+folder.Write("client.key", kafkatest.KeyPEM(t, identity, "")))
	for _, language := range runnable {
		t.Run(language, func(t *testing.T) {
			args := []string{"secured", "-F", file, "--value", strings.Repeat("v", 200)}
			// kcat's librdkafka finds no SASL handshake that it knows on the embedded broker, so its secret is a key's password.
			if language == "kcat" {
				args = append(args, "-b", kafkatest.Guarded(t, small, mutual), "-X", "security.protocol=ssl", "-X", "ssl.key.password=other",
					"-X", "ssl.key.location="+folder.Write("encrypted.key", kafkatest.KeyPEM(t, identity, secret)))
			}
			output, err := runCode(t, language, []string{"KAFKA_USERNAME=admin", "KAFKA_PASSWORD=" + secret, "KAFKA_KEY_PASSWORD=" + secret}, args...)
			kafkatest.Says(t, err, "exit status 1")
			kafkatest.Equal(t, "it gives the broker's reason", strings.Contains(strings.ToLower(output), "large"), true)
		})
	}
}
