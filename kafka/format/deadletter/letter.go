// Package deadletter reads what frameworks write on a record that they could not process, and knows the usual names
// of their topics.
package deadletter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"batchscope/kafka/batch"
)

// Letter is what a framework or an application has written on a record that it could not process. A header that it
// lacks is "". The texts are as the headers have them, and may contain any bytes.
type Letter struct {
	// Topic, Partition and Offset are where the record first was.
	Topic, Partition, Offset string
	// Connector, Task and Stage are given by Kafka Connect alone.
	Connector, Task, Stage string
	Group                  string
	// Exception is the name of a class, without its package.
	Exception, Message string
	Retries            Count
}

// Count is a header that counts retries. Some frameworks count attempts or deliveries instead, so the number should
// be shown with the header's name. The zero Count means that there is no such header.
type Count struct {
	Header string
	Number int
}

// String gives a text such as "retry-count 2", or "" for the zero Count.
func (c Count) String() string {
	if c.Header == "" {
		return ""
	}
	return c.Header + " " + strconv.Itoa(c.Number)
}

// Reason says in one line why the record failed, as in "IllegalStateException: no stock". It may be "".
func (l Letter) Reason() string {
	const longest = 300
	message, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n")
	reason := strings.TrimSpace(message)
	if l.Exception != "" && !strings.HasPrefix(reason, l.Exception) {
		reason = strings.TrimSuffix(l.Exception+": "+reason, ": ")
	}
	if len(reason) > longest {
		reason = strings.ToValidUTF8(reason[:longest], "") + "…"
	}
	return strings.Join(strings.Fields(reason), " ")
}

// Read reports false for a record that is not a dead letter or a retry. A framework's own header is proof enough.
// Names that any application might use, such as error, original-topic and retry-count, count only when two of these
// three kinds occur together. Use ReadIn if the record's topic is known.
func Read(headers []batch.Header) (letter Letter, is bool) { return ReadIn("", headers) }

// ReadIn is Read for a record of a known topic. If the topic is named like one for dead letters or retries, a single
// header such as error is enough. A record that is back in its original topic is no longer a dead letter, although
// it may still have the headers of one.
func ReadIn(topic string, headers []batch.Header) (letter Letter, is bool) {
	found := collect(headers)
	if found.signs() == 0 && !found.certain {
		return Letter{}, false
	}
	letter = found.letter()
	if RoleByName(topic) != Ordinary {
		return letter, true
	}
	if returned := topic != "" && topic == letter.Topic; returned || !found.certain && found.signs() < 2 {
		return Letter{}, false
	}
	return letter, true
}

// Origin returns the topic that the headers name as a record's original one, or "". It does not ask for any other
// sign of a failure.
func Origin(headers []batch.Header) string { return collect(headers).texts[topicPart] }

// RetryCount returns the header that counts a record's retries, whether or not the record has other signs of a failure.
func RetryCount(headers []batch.Header) Count { return collect(headers).retries }

// findings holds the header that counts for each part.
type findings struct {
	texts   [partCount]string
	retries Count
	certain bool
}

func collect(headers []batch.Header) (found findings) {
	var sources [partCount]meaning
	for _, header := range headers {
		means := meaningOf(header.Key)
		earlier := sources[means.part]
		if means.part == noPart || means.part == otherPart || len(header.Value) == 0 {
			continue
		}
		// A framework's header outranks one with a common name.
		if earlier.certain && !means.certain || earlier == means && means.keepFirst {
			continue
		}
		text := cmp.Or(HeaderNumber(header), string(header.Value))
		if means.doubtful && (earlier.part != noPart || RoleByName(text) == DeadLetters) {
			continue
		}
		if means.part == retriesPart {
			number, err := strconv.Atoi(strings.TrimSpace(text))
			if err != nil || number < 0 {
				continue
			}
			found.retries = Count{Header: header.Key, Number: number}
		} else if means.part == messagePart && !means.certain && deniesFailure(text) {
			continue
		}
		found.texts[means.part], sources[means.part] = text, means
		found.certain = found.certain || means.certain
	}
	return found
}

// deniesFailure knows the values that an error header has when all is well.
func deniesFailure(text string) bool {
	return slices.Contains([]string{"0", "false", "no", "none", "null", "nil", "<nil>", "ok"}, strings.ToLower(text))
}

// signs counts how many of these there are: an origin, a failure and a retry.
func (f findings) signs() (count int) {
	failure := cmp.Or(f.texts[classPart], f.texts[messagePart], f.texts[tracePart])
	for _, present := range []bool{f.texts[topicPart] != "", failure != "", f.retries.Number > 0} {
		if present {
			count++
		}
	}
	return count
}

func (f findings) letter() Letter {
	texts := f.texts
	// Frameworks wrap what the application throws. Kafka Streams writes the class and the message together.
	class, attached, _ := strings.Cut(cmp.Or(texts[causeClassPart], texts[classPart]), ": ")
	letter := Letter{
		Topic: texts[topicPart], Partition: texts[partitionPart], Offset: texts[offsetPart], Group: texts[groupPart],
		Connector: texts[connectorPart], Task: texts[taskPart], Stage: texts[stagePart],
		Exception: withoutPackage(class), Message: cmp.Or(texts[causeMessagePart], texts[messagePart], attached),
		Retries: f.retries,
	}
	inner := Innermost(texts[tracePart])
	switch said := strings.TrimPrefix(inner, letter.Exception+": "); {
	case letter.Message == "":
		letter.Message = said
	case strings.Contains(texts[tracePart], causedBy) && !strings.HasSuffix(letter.Message, said):
		// A converter's own message stops short of what was wrong with the record.
		letter.Message = strings.TrimRight(letter.Message, ": ") + ": " + inner
	}
	return letter
}

// withoutPackage shortens java.lang.IllegalStateException, and leaves a code such as card.declined whole.
func withoutPackage(class string) string {
	name := class[strings.LastIndex(class, ".")+1:]
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsUpper(first) {
		return name
	}
	return class
}

const causedBy = "\nCaused by: "

// Innermost returns the class and message of the innermost exception in a Java stack trace.
func Innermost(trace string) string {
	if at := strings.LastIndex(trace, causedBy); at >= 0 {
		trace = trace[at+len(causedBy):]
	}
	line, _, _ := strings.Cut(trace, "\n")
	if class, message, found := strings.Cut(line, ": "); found {
		return withoutPackage(class) + ": " + message
	}
	return line
}
