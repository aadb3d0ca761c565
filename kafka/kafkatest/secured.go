//go:build apache

package kafkatest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Secured is one Apache Kafka node with a listener for each kind of security, and ACLs.
type Secured struct {
	// Broker is its plaintext listener, on which anyone may do anything.
	*Broker
	Folder
	Authority *Authority
	Issuer    *Issuer
	// TLS and Mutual take no login. SASL is over TLS, and SASLPlaintext is not.
	TLS, Mutual, SASL, SASLPlaintext string
}

// SecuredPassword is that of the users admin, who may do anything, and limited, who may do nothing yet. It is the OAuth client's secret too.
const SecuredPassword = "s3cr3t-pass"

// Java prepares a call of one of Kafka's classes.
func Java(t testing.TB, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), Script(), append([]string{"java"}, args...)...)
}

// serve runs a server until the test ends, and waits for ready. Its output is shown if the test fails.
func serve(t testing.TB, server *exec.Cmd, log string, ready func() error) {
	out, err := os.Create(log)
	Must(t, err)
	server.Stdout, server.Stderr = out, out
	Must(t, server.Start())
	t.Cleanup(func() {
		// The test's end has killed it, which is its error.
		_, _ = server.Wait(), out.Close()
		if said, _ := os.ReadFile(log); t.Failed() {
			t.Logf("the server said: %.3000s", said)
		}
	})
	Eventually(t, ready)
}

// NewSecured starts the node, which ends with the test.
func NewSecured(t testing.TB) *Secured {
	s := &Secured{Folder: NewFolder(t), Authority: NewAuthority(t), Issuer: NewIssuer(t, "admin", SecuredPassword)}
	at := FreeAddresses(t, 6)
	s.TLS, s.Mutual, s.SASL, s.SASLPlaintext = at[2], at[3], at[4], at[5]
	identity, keys := s.Authority.Issue("broker", "127.0.0.1"), "file://"+s.Folder.Write("jwks.json", s.Issuer.Keys)
	const modules = "org.apache.kafka.common.security."
	lines := []string{
		"process.roles=broker,controller", "node.id=1", "controller.quorum.voters=1@" + at[1], "controller.listener.names=CONTROLLER", "log.dirs=" + s.Path("data"),
		fmt.Sprintf("listeners=OPEN://%s,CONTROLLER://%s,TLS://%s,MUTUAL://%s,SASL://%s,BARE://%s", at[0], at[1], s.TLS, s.Mutual, s.SASL, s.SASLPlaintext),
		"listener.security.protocol.map=OPEN:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL,MUTUAL:SSL,SASL:SASL_SSL,BARE:SASL_PLAINTEXT", "inter.broker.listener.name=OPEN",
		"offsets.topic.replication.factor=1", "offsets.topic.num.partitions=1", "log.cleaner.enable=false", "group.initial.rebalance.delay.ms=0",
		"transaction.state.log.replication.factor=1", "transaction.state.log.min.isr=1",
		"transaction.state.log.num.partitions=1",
		"ssl.keystore.type=PEM", "ssl.keystore.location=" + s.Folder.Write("broker.pem", KeyPEM(t, identity, ""), CertificatePEM(identity.Leaf)),
		"ssl.truststore.type=PEM", "ssl.truststore.location=" + s.Folder.Write("ca.pem", CertificatePEM(s.Authority.Certificate)),
		"listener.name.mutual.ssl.client.auth=required", "connections.max.reauth.ms=3600000", "listener.name.bare.scram-sha-256.connections.max.reauth.ms=2000",
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS;User:admin;User:CN=admin",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER", "listener.name.bare.sasl.enabled.mechanisms=SCRAM-SHA-256",
		"listener.name.sasl.plain.sasl.jaas.config=" + modules + `plain.PlainLoginModule required user_admin="` + SecuredPassword + `" user_odd="a;b=c#d//e\\\\f\\"g";`,
		"listener.name.sasl.oauthbearer.sasl.jaas.config=" + modules + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
		"listener.name.sasl.oauthbearer.sasl.server.callback.handler.class=" + modules + "oauthbearer.OAuthBearerValidatorCallbackHandler",
		"sasl.oauthbearer.jwks.endpoint.url=" + keys, "sasl.oauthbearer.expected.audience=kafka", "sasl.oauthbearer.expected.issuer=test",
	}
	for _, listener := range []string{"sasl.scram-sha-256", "sasl.scram-sha-512", "bare.scram-sha-256"} {
		lines = append(lines, "listener.name."+listener+".sasl.jaas.config="+modules+"scram.ScramLoginModule required;")
	}
	config := s.Folder.Write("server.properties", lines...)
	format := []string{"kafka.tools.StorageTool", "format", "--cluster-id=batchscopeSecuredTestA", "--config", config}
	for _, user := range []string{"SCRAM-SHA-256=[name=admin", "SCRAM-SHA-512=[name=admin", "SCRAM-SHA-512=[name=limited"} {
		format = append(format, "--add-scram", user+",password="+SecuredPassword+"]")
	}
	Output(t, Java(t, format...), "")
	s.Broker = At(t, at[:1])
	s.replicas = 1
	cluster := s.Cluster()
	serve(t, Java(t, "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls="+keys, "kafka.Kafka", config), s.Path("server.log"), func() error {
		metadata, err := cluster.Metadata(t.Context())
		if err == nil && len(metadata.Brokers) == 0 {
			return errors.New("the node has not joined its cluster")
		}
		return err
	})
	return s
}
