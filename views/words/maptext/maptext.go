// Package maptext puts the map of a system into words, and writes it as JSON and Mermaid.
package maptext

import (
	"strings"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
)

// HowKnown says how an arrow is known, as a lower-case clause.
func HowKnown(lang text.Language, a graph.Arrow) string {
	switch {
	case a.Source == graph.FromSample:
		return howInferred(lang, a.Link)
	case a.Source == graph.FromProxy:
		return lang.T("seen in the service's requests, which pass through the proxy")
	case a.Source == graph.FromTap:
		return lang.T("seen in the service's requests")
	case a.Basis == graph.TopicName:
		return lang.T("polled: the topic is named like an internal topic of this Kafka Streams application")
	case a.Basis == graph.Commits:
		return lang.Tf("polled: group %s has committed offsets in the topic", a.Group)
	case a.Source == graph.FromConnect:
		return lang.T("polled: the connector uses the topic, according to Kafka Connect")
	case a.Group == "":
		return lang.T("polled: the topic is in the topology of this Kafka Streams application")
	}
	return lang.Tf("polled: group %s subscribes to the topic", a.Group)
}

func howInferred(lang text.Language, link event.TopicLink) string {
	place := lang.T("the key")
	if name, is := strings.CutPrefix(link.By, "header:"); is {
		place = lang.Tf("the header %s", name)
	} else if path, is := strings.CutPrefix(link.By, "value:"); is {
		place = lang.Tf("the field %s", path)
	} else if link.By != "key" {
		place = lang.T("the value")
	}
	return lang.Tf("inferred: %s of %s sampled records follow a record of %s, typically after %s, and have its id in %s",
		lang.Count(int64(link.Matched)), lang.Count(int64(link.Of)), link.From,
		lang.Duration(time.Duration(link.DelayMillis)*time.Millisecond), place)
}

// Rate writes a rate with its unit. It is "" if the rate is not known.
func Rate(lang text.Language, rate graph.Figure[float64], inOffsets bool) string {
	switch {
	case !rate.Known:
		return ""
	case inOffsets:
		return lang.Tf("%s offsets/s", lang.Rate(rate.Value))
	}
	return lang.Tf("%s records/s", lang.Rate(rate.Value))
}

// Marks says what is special about a node, each in a few lower-case words.
func Marks(lang text.Language, n *graph.Node) (marks []string) {
	if n.Stopped {
		marks = append(marks, lang.T("stopped"))
	}
	switch n.Role {
	case deadletter.DeadLetters:
		marks = append(marks, lang.T("dead letters"))
	case deadletter.Retries:
		marks = append(marks, lang.T("retry topic"))
	case deadletter.Ordinary:
	}
	if n.Internal {
		marks = append(marks, lang.T("internal topic"))
	}
	if n.Unread {
		marks = append(marks, lang.T("no group reads it"))
	}
	return marks
}

// Title is a node's name, with the number of a service's instances if it has several.
func Title(lang text.Language, n *graph.Node) string {
	if n.Instances > 1 {
		return n.Name + " ×" + lang.Count(int64(n.Instances))
	}
	return n.Name
}

// Inference says how far the search for arrows between topics has come, or what it has found, in whole sentences.
// It is "" if there has been no search.
func Inference(lang text.Language, i graph.Inference) string {
	switch {
	case i.Running && i.Topics > 0:
		return lang.Tf("Sampling records: %d of %d topics have been read.", i.Sampled, i.Topics)
	case i.Running:
		return lang.T("Sampling records.")
	case i.Problem != "":
		return lang.Tf("The records could not be sampled: %s.", lang.Cause(i.Problem))
	case i.Last == nil:
		return ""
	}
	last := i.Last
	sentences := []string{lang.Tf("A sample of %s from %s shows %s between topics.",
		lang.Plural(last.Records, "record"), lang.Plural(int64(last.Topics), "topic"),
		lang.Plural(int64(len(last.Links)), "arrow"))}
	if n := len(last.Undecided); n > 0 {
		sentences = append(sentences, lang.Tf("It gives no clear answer for %s of topics with the same ids.",
			lang.Plural(int64(n), "pair")))
	}
	if last.Unsampled > 0 {
		sentences = append(sentences, lang.Tf("The limit on the sample left out %s.",
			lang.Plural(int64(last.Unsampled), "topic")))
	}
	return strings.Join(sentences, " ")
}
