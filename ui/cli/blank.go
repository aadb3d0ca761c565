package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	// mayBeEmpty lists the flags that hold a part of a record, for which Kafka allows no bytes, and a client id,
	// which some libraries leave empty.
	mayBeEmpty = []string{"key", "value", "header", "client"}
	// mayBeSpaces lists the flags in which white space is text like any other.
	mayBeSpaces = []string{"key-separator", "grep", "format"}
)

const unsetVariableHint = "If it comes from a shell variable, check that the variable is set"

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// refuseBlanks fails if an argument or the value of a flag is empty or only white space. That is what an unset
// shell variable gives, and it must not stand for every group, no filter or the default cluster.
func refuseBlanks(command *cobra.Command, args []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if hasBlankValue(flag) {
			err = cmp.Or(err, misuse(fmt.Sprintf("the value of %s is empty. %s", flagName(flag), unsetVariableHint)))
		}
	})
	switch command.Name() {
	case "partition":
		// Its argument is a key.
		args = nil
	case "proxy", "test":
		// Only the program's name is ours to check.
		args = args[:min(1, len(args))]
	}
	if slices.ContainsFunc(args, isBlank) {
		err = misuse(fmt.Sprintf("an argument of `%s` is empty. %s", command.Use, unsetVariableHint))
	}
	return err
}

func hasBlankValue(flag *pflag.Flag) bool {
	if slices.Contains(mayBeEmpty, flag.Name) {
		return false
	}
	if slices.Contains(mayBeSpaces, flag.Name) {
		return flag.Value.String() == ""
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return len(list.GetSlice()) == 0 || slices.ContainsFunc(list.GetSlice(), isBlank)
	}
	return isBlank(flag.Value.String())
}

func flagName(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return fmt.Sprintf("--%s (-%s)", flag.Name, flag.Shorthand)
	}
	return "--" + flag.Name
}
