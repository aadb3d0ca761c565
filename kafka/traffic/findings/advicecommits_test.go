package findings

import (
	"strings"
	"testing"

	"batchscope/kafka/traffic/ledger"
)

func TestEachFindingOnCommitsHasAdviceInWordsForAnUnknownLibrary(t *testing.T) {
	for _, id := range []ID{
		CommitBeforeOutput, SkippedRecords, ReadsAborted, Stuck, CommitBackwards,
		NeverCommits, CommitOneShort, Redelivered,
	} {
		if words := advice(id, subject{Client: &ledger.Client{}}); words == "" || strings.ContainsAny(words, "(=_") {
			t.Errorf("the advice for %s is missing, or names a setting or a call: %s", id, words)
		}
	}
}
