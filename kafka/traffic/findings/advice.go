package findings

import (
	"strings"
)

// wording is one piece of advice, as sentences in each library's own terms. The sentences for UnknownLibrary describe
// the change without naming a setting or a call, and serve every library that has no entry.
//
// TestFollowingTheAdvice applies every setting and call that is named here to a program in that library.
type wording map[Library][]string

func (w wording) of(s subject) []string { return w.in(LibraryOf(s.Client)) }

func (w wording) in(used Library) []string {
	if sentences, found := w[used]; found {
		return sentences
	}
	return w[UnknownLibrary]
}

func advice(id ID, s subject) string {
	var translated []string
	for _, sentence := range adviceSentences(id, s) {
		translated = append(translated, s.lang.T(sentence))
	}
	return strings.Join(translated, " ")
}

func adviceSentences(id ID, s subject) []string {
	switch id {
	case Duplicates, Reordered, NoIdempotence:
		return idempotenceAdvice(s)
	case Lost:
		return lossAdvice(s)
	case WeakAcks:
		return acksAdvice(s)
	case Errors:
		return []string{errorsAdvice(s)}
	case UnknownTopic:
		return []string{"Correct the topic name in the application, or create the topic."}
	case OpenTransaction:
		return endTransactions.of(s)
	case RebalanceLoop:
		return rebalanceAdvice(s)
	case UnsupportedVersion:
		return versionAdvice(s)
	case LeftGroup:
		return leftGroupAdvice(s)
	case MixedSubscriptions:
		return subscriptionAdvice(s)
	case ScatteredKeys:
		return scatteringAdvice(s)
	case WaitsToSend:
		return waitingAdvice(s)
	case BufferFull:
		return largerBuffer.of(s)
	case Throttled:
		return quotaAdvice(s)
	case MixedPartitioners:
		return partitionerAdvice(s)
	case ProducerPerRequest:
		return []string{
			"Create one producer when the application starts, use it for every send, and close it when the " +
				"application exits.",
		}
	case MetadataStorm:
		return metadataAdvice(s)
	case SyncSend:
		return sendInBatches.of(s)
	case CommitPerRecord:
		return commitAdvice(s)
	case HotPartition:
		return []string{
			leavePartitionToClient,
			"Otherwise, use a key with more distinct values.",
			"Records that must stay in order, or that replace each other in a compacted topic, must still share a key.",
		}
	case TinyBatches:
		return lingerAdvice(s)
	case NoCompression:
		return compressionAdvice(s)
	}
	return consumerAdvice(id, s)
}
