package findings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// This file has the findings about a consumer that is connected and gets nothing to read.

func leftGroup(s subject) string {
	d := s.Departure
	if d == nil || !d.Overdue {
		return ""
	}
	how := "left the group"
	if !d.Announced {
		how = "stopped sending heartbeats to the group"
	}
	cause := fmt.Sprintf("It gave the reason %q.", strings.TrimSuffix(d.Reason, "."))
	if d.Reason == "" {
		cause = "Its own metrics show that the application had not polled for about " + text.Duration(d.PollInterval) +
			", which is its maximum poll interval."
	}
	return fmt.Sprintf("The consumer %s %q at %s, and stayed connected for %s without joining again. %s "+
		"It reads nothing until the application polls again, although its process is running.",
		how, d.Group, d.At.Local().Format(time.TimeOnly), text.Duration(d.Until.Sub(d.At)), cause)
}

// showsPolls reports whether a client is a member that would be seen to exceed its poll interval.
func showsPolls(c *ledger.Client) bool {
	library := LibraryOf(c)
	reports := library == Librdkafka && c.Usage.Telemetry.Poll != nil
	return c.Usage.Membership.Joined != nil && (library == Java || reports)
}

// departureNote is for a consumer that gives neither a reason nor metrics, in a library that has a poll interval.
func departureNote(c *ledger.Client) string {
	d, library := c.Departure, LibraryOf(c)
	hasPollInterval := library == Java || library == Librdkafka || library == KafkaPython || library == Aiokafka
	if d == nil || d.Explained || !hasPollInterval {
		return ""
	}
	return fmt.Sprintf("The consumer left the group %q, and stayed connected for %s without joining again. "+
		"Its requests do not show why. Unless it unsubscribed, the application exceeded the maximum poll interval.",
		d.Group, text.Duration(d.Until.Sub(d.At)))
}

func mixedSubscriptions(s subject) string {
	n := s.Usage.Subscriptions.Neglect
	if n == nil || isDeployment(s, n) {
		return ""
	}
	evidence := fmt.Sprintf("The consumer subscribes to %s, but for %s the group %q gave it ",
		topicList(n.Subscribed), text.Duration(n.Until.Sub(n.Since)), n.Group)
	if len(n.Foreign) > 0 {
		evidence += "only partitions of " + topicList(n.Foreign) + ", which it does not subscribe to."
	} else {
		evidence += "no partition, and no other member read its topics."
	}
	if n.OtherSubscribed != nil {
		evidence += fmt.Sprintf(" Another member, in %q, subscribes to %s.",
			s.all.Client(n.Other).Title(), topicList(n.OtherSubscribed))
	}
	return evidence + " One member assigns the partitions for all, and it did not follow this subscription."
}

// isDeployment reports whether the subscriptions differed only while one program's instances were being replaced.
func isDeployment(s subject, n *ledger.Neglect) bool {
	if s.Program != "" && n.Other.Program != "" && s.Program != n.Other.Program {
		return false
	}
	const brief, outlivedBy = 15 * time.Second, 5 * time.Second
	// One script may also run as two services, and those have no topic in common.
	isShared := func(topic string) bool { return slices.Contains(n.Subscribed, topic) }
	if n.OtherSubscribed != nil && !slices.ContainsFunc(n.OtherSubscribed, isShared) && n.Until.Sub(n.Since) >= brief {
		return false
	}
	ended := s.Instance.Ended
	return n.Ended || ended != 0 && s.all.Client(n.Other).LastSeen.Sub(ended) >= outlivedBy
}

func topicList(topics []string) string {
	const most = 3
	if len(topics) <= most {
		return strings.Join(topics, ", ")
	}
	return strings.Join(topics[:most], ", ") + " and " + text.Plural(len(topics)-most, "more topic")
}
