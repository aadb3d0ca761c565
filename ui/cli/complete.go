package cli

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/serde"
)

// Some shells expand what a completion gives them, and a group can be named $(anything).
var inertName = regexp.MustCompile(`^[\pL\pN._@+=/,][\pL\pN._@+=/,-]*$`)

// completing offers names, and stays silent about whatever goes wrong.
func (s *shared) completing(list func(context.Context) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		command.SetContext(ctx)
		s.command, s.Err = command, io.Discard
		names := slices.DeleteFunc(slices.Clone(list(ctx)), func(name string) bool { return !strings.HasPrefix(name, typed) || !inertName.MatchString(name) })
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (s *shared) onCluster(list func(context.Context, *kafka.Cluster) []string) cobra.CompletionFunc {
	return s.completing(func(ctx context.Context) []string {
		cluster, err := s.connect()
		if err != nil {
			return nil
		}
		defer cluster.Close()
		return list(ctx, cluster)
	})
}

func topicNames(ctx context.Context, cluster *kafka.Cluster) (names []string) {
	metadata, _ := cluster.AllMetadata(ctx)
	for _, topic := range metadata.Topics {
		names = append(names, topic.Name)
	}
	return names
}

func withSubcommands(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, below := range command.Commands() {
		all = append(all, withSubcommands(below)...)
	}
	return all
}

// addCompletions goes by the words in each command's usage line, and by the names of its flags.
func (s *shared) addCompletions(root *cobra.Command) {
	fixed := func(names ...string) cobra.CompletionFunc {
		return s.completing(func(context.Context) []string { return names })
	}
	var presets []string
	for _, preset := range settings.Presets {
		presets = append(presets, preset.Name)
	}
	formats := func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var names []string
		for _, format := range serde.ReadingFormats {
			if !format.ReadOnly() || command.Name() == "consume" || command.Name() == "journey" {
				names = append(names, string(format))
			}
		}
		return fixed(names...)(command, args, typed)
	}
	byFlag := map[string]cobra.CompletionFunc{
		"topic": s.onCluster(topicNames), "view": fixed(s.Screen.Views...), "theme": fixed(s.Screen.Themes...), "preset": fixed(presets...),
		"key-format": formats, "value-format": formats,
		"profile": s.completing(func(context.Context) []string {
			config, _ := s.userConfig()
			return config.ProfileNames()
		}),
	}
	for _, command := range withSubcommands(root) {
		for name, complete := range byFlag {
			// It fails only for a flag that the command lacks, or shares with one that has been seen to.
			_ = command.RegisterFlagCompletionFunc(name, complete)
		}
		complete := cobra.NoFileCompletions
		if strings.Contains(command.Use, "GROUP") {
			complete = s.onCluster(groups.Names)
		} else if strings.Contains(command.Use, "TOPIC") {
			complete = byFlag["topic"]
		}
		if command.ValidArgsFunction != nil {
			continue
		}
		command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 && !strings.Contains(command.Use, "...") {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return complete(command, args, typed)
		}
	}
}
