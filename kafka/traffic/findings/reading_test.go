//go:build apache

package findings_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// follower changes a job as a piece of advice says, word for word.
type follower struct {
	job
	// ignored is a setting that stays as it is, to show that its alternative is enough.
	ignored string
}

// reading is what to do about each part of a sentence that matches a pattern.
type reading struct {
	pattern *regexp.Regexp
	apply   func(f *follower, match []string) error
}

func reads(pattern string, apply func(f *follower, match []string)) reading {
	return reading{regexp.MustCompile(pattern), func(f *follower, match []string) error {
		apply(f, match)
		return nil
	}}
}

var readings = []reading{
	// These take settings from the advice.
	reads(`([\w.]+)(?:=| = |: )([^\s,]+)`, func(f *follower, m []string) { f.settings()[m[1]] = m[2] }),
	reads(`^Use the option (kgo\.\w+)\((.*)\)$`, func(f *follower, m []string) { f.settings()[m[1]] = m[2] }),
	reads(`^(?:Leave (.+) at (?:its|their) defaults?(?: in the Transport)?|Remove (.+))$`,
		func(f *follower, m []string) {
			for _, name := range strings.Fields(strings.ReplaceAll(m[1]+m[2], ",", "")) {
				delete(f.settings(), name)
			}
		}),
	{regexp.MustCompile(`\b(raise|lower) ([\w.]+)`), (*follower).scale},

	// These change the code. Each program makes the calls that are named for its library.
	reads(`^Call (?:the transaction's )?(\w+)\(\) when the work succeeds, and (?:its )?(\w+)\(\) when it fails$`,
		func(f *follower, m []string) { f.onSuccess, f.onFailure = m[1], m[2] }),
	reads(`^When the work succeeds, call (\w+)\(\), and then EndTransaction\(\) with (\S+)$`,
		func(f *follower, m []string) { f.onSuccess = m[1] + " " + m[2] }),
	reads(`^When it or a send fails, call (\w+)\(\), and then EndTransaction\(\) with (\S+)$`,
		func(f *follower, m []string) { f.onFailure = m[1] + " " + m[2] }),
	reads(`^Commit the transaction when the work succeeds, and abort it when the work fails$`,
		func(f *follower, _ []string) { f.onFailure = "abort_transaction" }),
	reads(`^First give every record a key or a partition`, func(f *follower, _ []string) { f.keyed = true }),
	reads(`await each send\(\) before you start the next$`, func(f *follower, _ []string) { f.wait = waitForBatch }),
	reads(`^(Give send\(\) a callback|Keep the futures that send\(\) returns), and do not wait for each record$|`+
		`^Do not wait for the acknowledgement of each record`,
		func(f *follower, _ []string) { f.replaceWait(waitForRecord, waitAtEnd) }),
	reads(`^(Call flush\(\)|Flush) once for each batch of input, and check .* before you commit that input$`,
		func(f *follower, _ []string) { f.replaceWait(waitAtEnd, waitForBatch) }),
	reads(`^Pass all the records for a batch of input to one (send|SendMessages|ProduceSync|WriteMessages)\(\)`,
		func(f *follower, _ []string) { f.replaceWait(waitForRecord, waitForBatch) }),
	reads(`^(Call (commitSync|commit)\(\) once for each (poll|batch from getmany\(\))|`+
		`Pass all the records of a poll to one CommitRecords\(\)), after you have processed`,
		func(f *follower, _ []string) { f.commit = commitBatch }),
	reads(`^Store the offset of each record after you have processed it, instead of committing it$|`+
		`^(Call MarkMessage|Read with FetchMessage\(\), and call CommitMessages)\(\) after you have processed`,
		func(f *follower, _ []string) { f.commit = storeOffset }),
	reads(`do not commit in the handler$`, func(f *follower, _ []string) { f.commit = commitNothing }),
	reads(`call heartbeat\(\) regularly during it$`, func(f *follower, _ []string) { f.heartbeat = true }),
}

// settings returns those of the client that the advice is for.
func (f *follower) settings() settings {
	if f.role == consume {
		return f.consumer
	}
	return f.producer
}

func (f *follower) replaceWait(old, next waiting) {
	if f.wait == old {
		f.wait = next
	}
}

// scale fails for a setting that the job does not have, such as a session timeout under KIP-848.
func (f *follower) scale(match []string) error {
	const factor = 15
	name, chosen := match[2], f.settings()
	if _, onCluster := f.cluster[name]; onCluster {
		chosen = f.cluster
	}
	unit := strings.TrimLeft(chosen[name], "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(chosen[name], unit))
	switch {
	case err != nil:
		return fmt.Errorf("the program has no number for %s", name)
	case name == f.ignored:
	case match[1] == "raise":
		chosen[name] = fmt.Sprint(n*factor, unit)
	default:
		chosen[name] = fmt.Sprint(max(1, n/factor), unit)
	}
	return nil
}

// namesSomething matches a call, or a setting in any library's style.
var namesSomething = regexp.MustCompile(`\w\(|[a-z][._][a-zA-Z]|\b[A-Z]?[a-z]+[A-Z][a-z]`)

// follow fails if the advice names a setting or a call in a sentence that no reading understands.
func follow(flawed job, advice, ignored string) (job, error) {
	f := &follower{job: flawed.clone(), ignored: ignored}
	for sentence := range strings.SplitSeq(strings.TrimSuffix(advice, "."), ". ") {
		understood := false
		for _, r := range readings {
			for _, match := range r.pattern.FindAllStringSubmatch(sentence, -1) {
				if err := r.apply(f, match); err != nil {
					return job{}, fmt.Errorf("%q: %w", sentence, err)
				}
				understood = true
			}
		}
		if !understood && namesSomething.MatchString(sentence) {
			return job{}, fmt.Errorf("the test cannot follow %q", sentence)
		}
	}
	return f.job, nil
}
