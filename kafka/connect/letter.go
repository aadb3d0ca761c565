package connect

import (
	"strings"

	"batchscope/kafka/batch"
)

// DeadLetter is what Connect has written on a record that it could not process. A header that it lacks is "".
type DeadLetter struct {
	// Topic, Partition and Offset are where the record first was.
	Topic, Partition, Offset string
	Connector, Task, Stage   string
	Exception, Message       string
	trace                    string
}

// ReadDeadLetter reports false for any other record. One that has failed again has these headers twice, and the last count.
func ReadDeadLetter(headers []batch.Header) (letter DeadLetter, is bool) {
	fields := map[string]*string{
		"topic": &letter.Topic, "partition": &letter.Partition, "offset": &letter.Offset, "connector.name": &letter.Connector, "task.id": &letter.Task,
		"stage": &letter.Stage, "exception.class.name": &letter.Exception, "exception.message": &letter.Message, "exception.stacktrace": &letter.trace,
	}
	for _, header := range headers {
		if name, found := strings.CutPrefix(header.Key, "__connect.errors."); found && fields[name] != nil {
			*fields[name], is = string(header.Value), true
		}
	}
	letter.Exception = letter.Exception[strings.LastIndex(letter.Exception, ".")+1:]
	// A converter's own message stops short of what was wrong with the record.
	if strings.Contains(letter.trace, causedBy) {
		letter.Message = strings.TrimRight(letter.Message, ": ") + ": " + innermost(letter.trace)
	}
	return letter, is
}
