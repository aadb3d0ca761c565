package findings

import (
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/traffic/ledger"
)

func unsupportedVersion(s subject) string {
	var sentences []string
	for _, refused := range s.all.Unsupported(s.Client) {
		sentences = append(sentences, fmt.Sprintf(
			"The client sent %s requests in version %d, but the broker supports only versions %d to %d.",
			refused.API, refused.Version, refused.Supported.Min, refused.Supported.Max))
	}
	if len(sentences) == 0 {
		return ""
	}
	return strings.Join(sentences, " ") + " A broker closes the connection instead of answering such a request, " +
		"so the client reports only a broken connection or EOF."
}

// Kafka 4 supports the requests of Kafka 2.1 and later.
var newerProtocol = wording{
	Sarama: {
		"Set Version = sarama.V2_1_0_0 in the Config, or a later version that the cluster has.",
		"Releases of Sarama before 1.41 assume an older one by default.",
	},
	UnknownLibrary: {
		"If the application tells its client library which version of Kafka to assume, make that 2.1 or later.",
		"Otherwise, upgrade the library.",
	},
}

var olderProtocol = wording{
	Sarama: {"Set Version in the Config to the version that the cluster runs."},
	UnknownLibrary: {
		"Tell the client library to assume the version of Kafka that the cluster runs, or let it ask the broker.",
	},
}

func versionAdvice(s subject) []string {
	isTooOld := func(refused ledger.Unsupported) bool { return refused.Version < refused.Supported.Min }
	if slices.ContainsFunc(s.all.Unsupported(s.Client), isTooOld) {
		return newerProtocol.of(s)
	}
	return olderProtocol.of(s)
}
