package settings_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"batchscope/kafka/config/settings"
)

func TestTheDocsSayWhatThePanelSays(t *testing.T) {
	var want strings.Builder
	for _, setting := range settings.ProducerCatalog {
		fmt.Fprintf(&want, "| `%s` | %s | %s | %s |\n", setting.Name, setting.Default, setting.Help, setting.Differs)
	}
	if doc, err := os.ReadFile("../../../docs/producer.md"); err != nil || !strings.Contains(string(doc), want.String()) {
		t.Fatalf("docs/producer.md (%v) should hold:\n%s", err, &want)
	}
}
