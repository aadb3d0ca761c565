package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"batchscope/kafka/kafkatest"
	"batchscope/themes"
	"batchscope/ui"
)

var rewrite = flag.Bool("rewrite", false, "write docs/flags.md from the code")

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + "`, `" + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		escape := strings.NewReplacer("|", `\|`).Replace
		fmt.Fprintf(&rows, "| `%s` | %s |\n", escape(name), escape(usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}

func TestTheDocsListEveryFlag(t *testing.T) {
	const path, command = "../../docs/flags.md", "go test ./ui/cli -run ListEveryFlag -rewrite"
	root := (&shared{App: App{Screen: Screen{Views: ui.ViewNames(), Themes: themes.Set{}.Names()}}}).rootCommand()
	want := "# Flags\n\nWritten from the code by `" + command + "`. [Commands](commands.md) explains them.\n\n## On every command\n" + flagTable(root.PersistentFlags())
	for _, c := range withSubcommands(root) {
		want += fmt.Sprintf("\n## `%s`\n\n%s.\n%s", strings.TrimSuffix(c.UseLine(), " [flags]"), c.Short, flagTable(c.LocalNonPersistentFlags()))
	}
	if *rewrite {
		kafkatest.Must(t, os.WriteFile(path, []byte(want), 0o600))
	}
	if doc, err := os.ReadFile(path); err != nil || string(doc) != want {
		t.Fatalf("docs/flags.md is out of date (%v): run %s", err, command)
	}
}
