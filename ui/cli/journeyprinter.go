package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/journey"
	"batchscope/kafka/text"
	"batchscope/views/words/journeytext"
)

// journeyPrinter prints a journey, and under --follow whatever is new in it.
type journeyPrinter struct {
	*shared
	flags  *journeyFlags
	out    *bufio.Writer
	repeat journeytext.Command
	// uncommitted means that aborted and open transactions count as results.
	uncommitted bool
	printed     map[printedHop]bool
	// ending and warned hold the gist of what has been said.
	ending string
	warned map[string]bool
}

// printedHop includes the state of the record's transaction, so that a record is printed again when that ends.
// It includes the timestamp because a topic that is created again uses the same offsets.
type printedHop struct {
	topicPartition    kafka.TopicPartition
	offset, timestamp int64
	transaction       string
}

func (s *shared) newJourneyPrinter(f *journeyFlags, repeat journeytext.Command) *journeyPrinter {
	return &journeyPrinter{
		shared: s, flags: f, out: s.results(), repeat: repeat,
		uncommitted: repeat.Settings.Uncommitted(), printed: map[printedHop]bool{}, warned: map[string]bool{},
	}
}

// count is the number of records that count as found.
func (p *journeyPrinter) count(j journey.Journey) int {
	return len(journeytext.Objects(j, p.uncommitted))
}

func (p *journeyPrinter) print(j journey.Journey) (err error) {
	switch {
	case p.flags.markdown:
		err = journeytext.WriteMarkdown(p.out, j, p.repeat)
	case p.flags.mermaid:
		err = journeytext.WriteMermaid(p.out, j)
	default:
		err = p.printHops(j)
	}
	if err := cmp.Or(err, p.out.Flush()); err != nil {
		return err
	}
	p.printEnding(j)
	p.say(journeytext.Covered(text.English, j))
	return p.printWarnings(j)
}

func (p *journeyPrinter) printNews(j journey.Journey) error {
	if err := cmp.Or(p.printHops(j), p.out.Flush()); err != nil {
		return err
	}
	p.printEnding(j)
	return p.printWarnings(j)
}

// isNew reports true only the first time that it is asked about a hop.
func (p *journeyPrinter) isNew(hop printedHop) bool {
	before := p.printed[hop]
	p.printed[hop] = true
	return !before
}

func (p *journeyPrinter) printHops(j journey.Journey) error {
	if p.json {
		encoder := newJSONEncoder(p.out)
		for _, object := range journeytext.Objects(j, p.uncommitted) {
			tp := kafka.TopicPartition{Topic: object.Topic, Partition: object.Partition}
			if !p.isNew(printedHop{tp, object.Offset, object.Timestamp, object.Transaction}) {
				continue
			}
			if err := encoder.Encode(object); err != nil {
				return err
			}
		}
		return nil
	}
	follows := p.ending != ""
	lines := journeytext.Lines(j, func(hop journey.Hop) bool {
		return p.isNew(printedHop{hop.TopicPartition, hop.Offset, hop.Timestamp, hop.Outcome.String()})
	})
	if len(lines) > 0 {
		if follows {
			fmt.Fprintln(p.out)
		}
		fmt.Fprintf(p.out, "%s\n\n", strings.Join(lines, "\n"))
		p.ending = ""
	}
	return nil
}

func (p *journeyPrinter) printEnding(j journey.Journey) {
	if ending := journeytext.Ending(text.English, j); gist(ending) != p.ending {
		p.ending = gist(ending)
		p.say(ending)
	}
}

// say prints a sentence below the list of hops. In any other format it would spoil stdout, and goes to stderr.
func (p *journeyPrinter) say(sentence string) {
	if p.json || p.flags.mermaid || p.flags.markdown {
		writeWrapped(p.Err, terminalWidth(p.Err), "", sentence)
	} else {
		writeWrapped(p.out, terminalWidth(p.Out), "", sentence)
	}
}

func (p *journeyPrinter) printWarnings(j journey.Journey) error {
	if err := p.out.Flush(); err != nil {
		return err
	}
	warnings := journeytext.FullWarnings(j)
	if left := len(j.Hops) - p.count(j); p.json && left > 0 {
		warnings = append(warnings, "The list leaves out "+text.Plural(left, "record")+
			" of aborted or open transactions. To include them, add -X isolation.level=read_uncommitted.")
	}
	for _, warning := range warnings {
		if !p.warned[gist(warning)] {
			p.warned[gist(warning)] = true
			p.warn(warning)
		}
	}
	return nil
}

// figures matches the counts in a sentence, and not the digits in a name.
var figures = regexp.MustCompile(`(^| )[0-9,]+ [a-z]+`)

// gist is a sentence without its counts, so that it is not repeated each time that one of them changes.
func gist(sentence string) string { return figures.ReplaceAllString(sentence, " ") }
