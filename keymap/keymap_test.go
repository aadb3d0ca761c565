package keymap_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"batchscope/keymap"
)

var rewrite = flag.Bool("rewrite", false, "write the tables of docs/keys.md")

func TestTheDocsListEveryKey(t *testing.T) {
	var want strings.Builder
	for _, section := range keymap.Default().Sections {
		fmt.Fprintf(&want, "\n## %s\n\n| Keys | Action | Name in the config |\n|---|---|---|\n", section.Title)
		for _, entry := range section.Entries {
			keys := "none"
			if len(entry.Keys()) > 0 {
				keys = "`" + strings.Join(entry.Keys(), "` `") + "`"
			}
			fmt.Fprintf(&want, "| %s | %s | `%s` |\n", keys, entry.Help, entry.Action)
		}
	}
	const path = "../docs/keys.md"
	doc, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if *rewrite {
		introduction, _, _ := strings.Cut(string(doc), "\n## ")
		if err := os.WriteFile(path, []byte(introduction+want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if !strings.HasSuffix(string(doc), want.String()) {
		t.Fatal("docs/keys.md is out of date: run go test ./keymap -rewrite")
	}
}

// The actions that share these keys never meet on one screen.
var shared = map[string]bool{"y": true, "S": true, "=": true, "i": true, "ctrl+z": true, "ctrl+d": true}

func TestAKeyHasOneMeaning(t *testing.T) {
	meanings := map[string]keymap.Action{}
	for _, section := range keymap.Default().Sections {
		for _, entry := range section.Entries {
			for _, key := range entry.Keys() {
				if other, taken := meanings[key]; taken && !shared[key] {
					t.Errorf("%s is both %s and %s", key, other, entry.Action)
				}
				meanings[key] = entry.Action
			}
		}
	}
}

func TestAConfigThatUsesTheKeyOfANewerActionStillWorks(t *testing.T) {
	keys, err := keymap.With(keymap.Rebinding{Action: keymap.Pause, Keys: []string{"ctrl+z"}})
	if err != nil || !keys.Matches("ctrl+z", keymap.Pause) || keys.Matches("ctrl+z", keymap.Suspend) {
		t.Errorf("ctrl+z should pause, and not suspend: %v", err)
	}
}

func TestAFormKeepsOnlyTheDigitsAndTheQuestionMarkAsCommands(t *testing.T) {
	keys := keymap.Default()
	for pressed, want := range map[string]bool{
		"q": true, "X": true, "й": true, ":": true, " ": true, "{": true, "4": false, "0": false, "?": false, "f1": false,
	} {
		if got := keys.IsTextOnForm(pressed); got != want {
			t.Errorf("IsTextOnForm(%q) = %v", pressed, got)
		}
	}
	for action, want := range map[keymap.Action]string{
		keymap.ShowTail: "4", keymap.ChooseTopic: "ctrl+t", keymap.Commit: "0 then C", keymap.Mouse: "",
	} {
		if got := keys.KeyOnForm(action); got != want {
			t.Errorf("the key of %s on a form is %q, want %q", action, got, want)
		}
	}
}

func TestAConfigThatRestartsALessonWithZeroKeepsThatKey(t *testing.T) {
	keys, err := keymap.With(keymap.Rebinding{Action: keymap.Restart, Keys: []string{"0"}})
	if err != nil || !keys.Matches("0", keymap.Restart) || keys.Key(keymap.Menu, false) != "alt+0" {
		t.Errorf("0 should restart the lesson, and leave alt+0 to the menu: %v", err)
	}
}
