// Package command words what is on screen as the batchscope command that repeats it.
package command

import (
	"strings"

	"batchscope/kafka/text"
)

// line is a command's words, each quoted for the shell.
type line []string

func (l *line) add(words ...string) {
	for _, word := range words {
		*l = append(*l, text.InShell(word))
	}
}

func (l *line) addIfSet(flag, value string) {
	if value != "" {
		l.add(flag, value)
	}
}

// with puts the command's name and its topics to the flags.
func (l line) with(name string, topics ...string) string {
	whole := line{"batchscope", name}
	if strings.Contains(" "+strings.Join(topics, " "), " -") {
		whole = append(append(whole, l...), "--")
		whole.add(topics...)
	} else {
		whole.add(topics...)
		whole = append(whole, l...)
	}
	return strings.Join(whole, " ")
}
