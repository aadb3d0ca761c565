package process

import (
	"os"
	"strings"
)

// Command is a program with its arguments. No shell reads them.
type Command struct {
	Args []string
	// Env has the variables, as NAME=VALUE, that it is given besides those of this process.
	Env []string
}

// With returns the command with value in place of a placeholder in its arguments, and in each of the variables.
func (c Command) With(placeholder, value string, variables ...string) Command {
	filled := Command{Env: append([]string{}, c.Env...)}
	for _, arg := range c.Args {
		filled.Args = append(filled.Args, strings.ReplaceAll(arg, placeholder, value))
	}
	for _, name := range variables {
		filled.Env = append(filled.Env, name+"="+value)
	}
	return filled
}

// WithBootstrap returns the command with the address at which it is to reach Kafka.
func (c Command) WithBootstrap(address string) Command {
	return c.With("{bootstrap}", address, "KAFKA_BOOTSTRAP_SERVERS", "SPRING_KAFKA_BOOTSTRAP_SERVERS")
}

// Environ returns the command's whole environment.
func (c Command) Environ() []string { return append(os.Environ(), c.Env...) }
