package keymap_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"batchscope/keymap"
)

func TestTheDocsListEveryKey(t *testing.T) {
	var want strings.Builder
	for _, section := range keymap.Default().Sections {
		fmt.Fprintf(&want, "\n## %s\n\n| Keys | Action | Name in the config |\n|---|---|---|\n", section.Title)
		for _, entry := range section.Entries {
			keys := "by `:`"
			if len(entry.Keys()) > 0 {
				keys = "`" + strings.Join(entry.Keys(), "` `") + "`"
			}
			fmt.Fprintf(&want, "| %s | %s | `%s` |\n", keys, entry.Help, entry.Action)
		}
	}
	if doc, err := os.ReadFile("../docs/keys.md"); err != nil || !strings.HasSuffix(string(doc), want.String()) {
		t.Fatalf("docs/keys.md (%v) should end with:\n%s", err, &want)
	}
}

// These never meet on one screen: a question has the keyboard to itself, S saves what the screen holds, and ctrl+z undoes only in a field.
var shared = map[string]bool{"y": true, "S": true, "ctrl+z": true}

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
