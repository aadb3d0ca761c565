package state_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"batchscope/demo/testbroker"
	"batchscope/kafka/serde"
	"batchscope/state"
)

func draftWith(value string) state.Draft {
	draft := state.BlankDraft()
	draft.Value.Text = []byte(value)
	return draft
}

// The fixtures are files as a release wrote them. They must never be edited.
func TestFilesOfVersionOneOpenWhole(t *testing.T) {
	store := state.StoreIn("testdata/store-1")
	drafts, err := store.Drafts()
	history, historyErr := store.History()
	testbroker.Must(t, errors.Join(err, historyErr))
	want := state.Draft{
		Topic: "courier-gps", Key: state.Field{Text: []byte("courier-15"), Format: serde.String}, Value: state.Field{Text: []byte("{}"), Null: true, Format: serde.JSON},
		Headers: []byte("a = 1"), Time: "-15m", Partition: "2", Templated: true,
	}
	if drafts[0].Name != "late courier" || !reflect.DeepEqual(drafts[0].Draft, want) || string(history[0].Draft.Value.Text) != "\xff\x00" {
		t.Fatalf("read %+v and %+v", drafts, history)
	}
}

func TestDraftsArePrivateAndADamagedOneLosesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	store := state.StoreIn(dir)
	for _, name := range []string{"../up", "A", "a", "a"} {
		testbroker.Must(t, store.SaveDraft(name, draftWith("\xff"+name)))
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	for name, content := range map[string]string{"cut.json": `{"version":1,"dra`, "newer.json": `{"version":2,"draft":[]}`} {
		testbroker.Must(t, os.WriteFile(filepath.Join(dir, "drafts", name), []byte(content), 0o600))
	}
	drafts, err := store.Drafts()
	if len(paths) != 3 || len(drafts) != 3 || string(drafts[0].Draft.Value.Text) != "\xff"+drafts[0].Name {
		t.Errorf("files %v hold %+v", paths, drafts)
	}
	for _, want := range []string{"cut.json was left as it is: it is damaged", "newer.json was left as it is: a newer batchscope wrote it"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, without %q", err, want)
		}
	}
}

func TestTwoInstancesShareABoundedHistory(t *testing.T) {
	dir := t.TempDir()
	var instances sync.WaitGroup
	for instance := range 2 {
		instances.Go(func() {
			for i := instance; i < 210; i += 2 {
				if err := state.StoreIn(dir).Remember(draftWith(fmt.Sprint(i)), time.UnixMilli(int64(i))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	instances.Wait()
	history, err := state.StoreIn(dir).History()
	if err != nil || len(history) != 200 || string(history[0].Draft.Value.Text) != "209" || string(history[199].Draft.Value.Text) != "10" {
		t.Fatalf("%d entries, %v", len(history), err)
	}
}
