//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/task"
	"batchscope/ui/screentest"
)

// With this variable set, the test binary is the program.
const beProgram = "BATCHSCOPE_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(beProgram) == "" {
		os.Exit(m.Run())
	}
	// A test that wants a panic away from the UI's goroutine passes a pipe, and writes to it.
	if os.Getenv(beProgram) == "panics" {
		task.Go(func() {
			_, err := os.NewFile(3, "trigger").Read(make([]byte, 1))
			panic(fmt.Sprint("planted panic ", err))
		})
	}
	main()
}

// program has a fresh home, and none of the variables that hide a slow start.
func program(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = []string{beProgram + "=1", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color"}
	return command
}

func onTerminal(t *testing.T, command *exec.Cmd) (terminal *screentest.Terminal, checkRestored func()) {
	terminal = screentest.New(t, 80, 24)
	before, err := term.GetState(terminal.TTY.Fd())
	kafkatest.Must(t, err)
	command.Stdin, command.Stdout, command.Stderr = terminal.TTY, terminal.TTY, terminal.TTY
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	kafkatest.Must(t, command.Start())
	return terminal, func() {
		t.Helper()
		terminal.WaitForOutput(ansi.ResetModeAltScreenSaveCursor).WaitForOutput(ansi.ShowCursor).WaitForOutput(ansi.ResetModeMouseButtonEvent)
		if after, err := term.GetState(terminal.TTY.Fd()); err != nil || !reflect.DeepEqual(before, after) {
			t.Errorf("the terminal's mode was left as %v, not %v (%v)", after, before, err)
		}
	}
}

func TestWithNoArgumentsItOpensOnTheEmbeddedCluster(t *testing.T) {
	t.Parallel()
	command := program(t)
	terminal, checkRestored := onTerminal(t, command)

	terminal.WaitFor("embedded · 3 brokers", "[1 Flow]", "courier-gps", "dispatch", "slowed", "gps-gateway sends [", "It is copied to brokers")
	terminal.Press("U").WaitFor("gps-gateway → courier-gps").Type("shop").Press("enter").WaitFor("›shop", "billing")
	terminal.Press("6").WaitFor("audit", "billing", "stopped").Press("q")
	kafkatest.Must(t, command.Wait())
	checkRestored()
}

func TestARunIsRecordedAndReplayedWithoutItsCluster(t *testing.T) {
	t.Parallel()
	folder := kafkatest.NewFolder(t)
	command := program(t, "--topic", "playground", "--record", folder.Path("whole.jsonl"))
	terminal, _ := onTerminal(t, command)
	address := terminal.WaitFor("[1 Flow]").Press("@").WaitForMatch(`b0 +running +(127\S+)`)[1]
	terminal.Escape("partition 0")
	other := kafkatest.At(t, []string{address}).Client(kgo.ClientID("checkout"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	kafkatest.Must(t, other.ProduceSync(t.Context(), &kgo.Record{Topic: "playground", Key: []byte("secret-key"), Value: []byte("secret-value")}).FirstErr())
	terminal.WaitFor("─ checkout ─", "leader [a]┃").Press("S", "ctrl+u").Type(folder.Path("recent.jsonl")).Press("enter").WaitFor("Saved the last").Press("q")
	kafkatest.Must(t, command.Wait())

	for _, name := range []string{"whole.jsonl", "recent.jsonl"} {
		if data, err := os.ReadFile(folder.Path(name)); err != nil || strings.Contains(string(data), "secret") {
			t.Errorf("%s has a key or a value (%v)", name, err)
		}
		command := program(t, "replay", folder.Path(name))
		terminal, checkRestored := onTerminal(t, command)
		terminal.WaitFor("replay "+name).Press("o").Type("end").Press("enter").WaitFor("ended", "─ checkout ─", "leader [a]┃")
		terminal.Press("8").WaitFor("Produce p0 [a]", "ack p0 at 0").Press("q")
		kafkatest.Must(t, command.Wait())
		checkRestored()
	}
}

func TestALostAckOnApacheKafkaReplaysStepByStep(t *testing.T) {
	t.Parallel()
	command := program(t, "replay", "kafka/traffic/recording/testdata/lost-ack.jsonl")
	terminal, _ := onTerminal(t, command)

	terminal.WaitFor("ended", "stored twice, at 1 and 2").Press("<").WaitFor("event 5/10 of [b]", "✗ ack lost")
	terminal.Press("right", "right").WaitFor("leader [a] [b]┃[b]◀duplicate", "a second time, at offset 2")
	terminal.Press("o").Type("start").Press("enter").WaitForNo("[b]")
	terminal.Press("q")
	kafkatest.Must(t, command.Wait())
}

// Lip Gloss follows its question about the background with this one, and waits five seconds for the answers.
func TestNothingWaitsForASilentTerminal(t *testing.T) {
	t.Parallel()
	for args, shows := range map[string]string{"--help": "Usage:", "--view topics": "playground"} {
		command := program(t, strings.Fields(args)...)
		terminal, _ := onTerminal(t, command)
		terminal.WaitForOutput(shows).Press("q")
		kafkatest.Must(t, command.Wait())
		if strings.Contains(terminal.Output(), ansi.RequestCursorPositionReport) {
			t.Errorf("%s asked the terminal a question that it waits for", args)
		}
	}
}

func TestTheTerminalIsRestoredOnASignal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		command := program(t)
		terminal, checkRestored := onTerminal(t, command)
		terminal.WaitFor("gps-gateway")
		kafkatest.Must(t, command.Process.Signal(signal))
		kafkatest.Must(t, command.Wait())
		checkRestored()
	}
}

func TestTheTerminalIsRestoredOnAPanic(t *testing.T) {
	t.Parallel()
	fuse, match, err := os.Pipe()
	kafkatest.Must(t, err)
	command := program(t)
	command.Env, command.ExtraFiles = append(command.Env, beProgram+"=panics"), []*os.File{fuse}
	terminal, checkRestored := onTerminal(t, command)

	terminal.WaitFor("gps-gateway")
	kafkatest.Must(t, match.Close())
	if command.Wait() == nil {
		t.Error("the program exited with success")
	}
	terminal.WaitForOutput("planted panic")
	checkRestored()
}

// A second ctrl+c ends the program by the same path.
func TestAPanicDuringATestKillsTheService(t *testing.T) {
	t.Parallel()
	fuse, match, err := os.Pipe()
	kafkatest.Must(t, err)
	lifeline, held, err := os.Pipe()
	kafkatest.Must(t, err)
	// Each of the service's processes inherits the second pipe, which reaches its end when the last of them has.
	command := program(t, "test", "--in", "orders", "--record", t.TempDir(), "--",
		"sh", "-c", "trap '' HUP; sleep 600 & kill -STOP $!; echo >&4; wait")
	command.Env, command.ExtraFiles = append(command.Env, beProgram+"=panics"), []*os.File{fuse, held}
	kafkatest.Must(t, command.Start())
	kafkatest.Must(t, held.Close())
	kafkatest.Must(t, lifeline.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = lifeline.Read(make([]byte, 1))
	kafkatest.Must(t, err)

	kafkatest.Must(t, match.Close())
	kafkatest.Says(t, command.Wait(), "exit status 2")
	_, err = io.ReadAll(lifeline)
	kafkatest.Must(t, err)
}

func TestTheValueIsEditedInTheUsersEditor(t *testing.T) {
	t.Parallel()
	command := program(t, "--view", "compose", "--topic", "playground", "--no-history")
	state := t.TempDir()
	command.Env = append(command.Env, "EDITOR=echo ' and edited' >>", "XDG_STATE_HOME="+state)
	terminal, _ := onTerminal(t, command)

	terminal.WaitFor("Value").Press("tab").Type("typed").Press("ctrl+e").WaitFor("Value typed and edited", "16 bytes of text")
	terminal.Press("ctrl+s").WaitFor("offset 0").Press("ctrl+c")
	kafkatest.Must(t, command.Wait())
	if kept, _ := filepath.Glob(filepath.Join(state, "*")); len(kept) > 0 {
		t.Errorf("--no-history left %v", kept)
	}
}

func TestOnATerminalConsumePrintsValuesAsText(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "\x1b]0;title\a\u009b")...)
	for flag, shows := range map[string]string{"--json=false": `\x1b]0;title\x07\u009b`, "--json": `\u001b]0;title\u0007\u009b`} {
		command := program(t, "consume", topic, "-b", b.Bootstrap(), flag)
		terminal, _ := onTerminal(t, command)
		kafkatest.Must(t, command.Wait())
		terminal.WaitForOutput(shows)
	}
}

// mayImport gives, for each package, those of ours that it may import. A * stands for a folder's children, and
// "kafka/..." for kafka and all below it. The first pattern that matches a package is its rule.
var mayImport = []struct{ importer, allowed string }{
	{".", "state/* themes ui ui/cli ui/terminal views"},

	{"kafka/partition kafka/task kafka/text kafka/batch/batchtest", ""},
	{"kafka/batch", "kafka/traffic/event"},
	{"kafka/config/settings", ""},
	{"kafka/config/*", "kafka/config/settings kafka/partition"},
	{"kafka", "kafka/config/settings kafka/config/security kafka/batch kafka/task kafka/traffic/event"},

	{"kafka/format/serde", ""},
	{"kafka/format/filter", "kafka/format/serde kafka/task"},
	{"kafka/format/*", "kafka kafka/batch kafka/task kafka/config/* kafka/format/*"},

	{"kafka/admin/*", "kafka kafka/batch kafka/task kafka/config/* kafka/admin/groups kafka/format/deadletter " +
		"kafka/traffic/event"},

	{"kafka/traffic/event", ""},
	{"kafka/traffic/eventtest kafka/traffic/ledger", "kafka/traffic/event"},
	{"kafka/traffic/journal", "kafka/traffic/event kafka/traffic/ledger"},
	{"kafka/traffic/owner", "kafka/traffic/event"},
	{"kafka/traffic/resend", "kafka/batch kafka/traffic/event"},
	{"kafka/traffic/wire", "kafka kafka/batch kafka/task kafka/traffic/event"},
	{"kafka/traffic/starts", "kafka kafka/traffic/event"},
	{"kafka/traffic/rival", "kafka kafka/task kafka/traffic/event kafka/traffic/starts kafka/traffic/wire"},
	{"kafka/traffic/fault", "kafka kafka/batch kafka/task kafka/traffic/event kafka/traffic/rival " +
		"kafka/traffic/starts kafka/traffic/wire"},
	{"kafka/traffic/proxy", "kafka kafka/batch kafka/partition kafka/task kafka/admin/topics kafka/config/settings " +
		"kafka/format/ids kafka/traffic/event kafka/traffic/fault kafka/traffic/owner kafka/traffic/resend " +
		"kafka/traffic/wire"},
	{"kafka/traffic/recording", "kafka kafka/task kafka/traffic/event kafka/traffic/ledger"},
	{"kafka/traffic/live", "kafka kafka/task kafka/reader kafka/admin/groups kafka/admin/topics kafka/traffic/*"},
	{"kafka/traffic/graph", "kafka/format/deadletter kafka/traffic/event kafka/traffic/ledger"},
	{"kafka/traffic/survey", "kafka kafka/task kafka/infer kafka/admin/* kafka/format/* kafka/traffic/*"},
	{"kafka/traffic/findings", "kafka kafka/batch kafka/partition kafka/text kafka/reader kafka/config/settings " +
		"kafka/traffic/event kafka/traffic/ledger kafka/traffic/wire"},

	{"kafka/reader", "kafka kafka/batch kafka/partition kafka/task kafka/format/filter kafka/traffic/event"},
	{"kafka/journey kafka/infer kafka/redrive", "kafka kafka/batch kafka/task kafka/text kafka/reader " +
		"kafka/admin/groups kafka/format/* kafka/traffic/event"},
	{"kafka/producer kafka/members", "kafka kafka/batch kafka/partition kafka/task kafka/config/settings " +
		"kafka/format/serde kafka/traffic/event kafka/traffic/fault kafka/traffic/journal kafka/traffic/ledger " +
		"kafka/traffic/wire"},
	{"kafka/delivery", "kafka kafka/batch kafka/partition kafka/task kafka/text kafka/reader kafka/admin/* " +
		"kafka/format/deadletter kafka/traffic/*"},
	{"kafka/delivery/*", "kafka/task"},
	{"kafka/fleet", "kafka kafka/task kafka/config/settings kafka/members kafka/producer " +
		"kafka/traffic/event kafka/traffic/journal"},
	{"kafka/export/*", "kafka kafka/batch kafka/partition kafka/task kafka/producer kafka/admin/groups " +
		"kafka/config/* kafka/format/serde kafka/traffic/event"},
	{"kafka/kafkatest", "demo/cluster kafka/..."},

	{"state/tomlfile keymap themes", ""},
	{"state", "kafka/... state/*"},
	{"state/*", "kafka/... state/tomlfile"},

	{"demo/company", "demo/cluster kafka/..."},
	{"demo/cluster", "demo/cluster/* kafka/... state/*"},
	{"demo/cluster/replication", "demo/cluster/backend demo/cluster/cleaner demo/cluster/replica kafka/batch " +
		"kafka/task kafka/admin/nodes kafka/traffic/event kafka/traffic/wire"},
	{"demo/cluster/backend", "kafka/traffic/wire"},
	{"demo/cluster/*", "kafka kafka/batch kafka/admin/topics kafka/traffic/event"},
	{"demo/room", "kafka/..."},
	{"demo/lessons", "demo/room kafka/... state/*"},

	{"views", "state/... kafka/... keymap themes"},
	{"views/words/report views/words/maptext views/words/journeytext", "views/words/report kafka/..."},
	{"views/words/russian", "kafka/text"},
	{"views/words/*", "views views/words/* kafka/... keymap"},
	{"views/kit/widget", "keymap themes kafka/text"},
	{"views/kit/*", "views views/kit/* views/words/* state kafka/... keymap themes"},
	{"views/actions/*", "views views/actions/* views/kit/* views/words/* state/* kafka/... keymap themes"},
	{"views/lesson views/room views/apps", "views views/actions/* views/kit/* views/words/* " +
		"state/... kafka/... keymap themes demo/lessons demo/room"},
	{"views/flow", "views views/actions/* views/kit/* views/words/* views/flow/* state/... kafka/... keymap themes"},
	{"views/systemmap", "views views/actions/* views/kit/* views/words/* views/systemmap/* state/... kafka/... " +
		"keymap themes"},
	{"views/systemmap/*", "views/kit/* views/words/* views/systemmap/layout kafka/... themes"},
	{"views/*", "views views/actions/* views/kit/* views/words/* state/... kafka/... keymap themes"},
	{"views/flow/*", "views views/kit/* views/words/* state/* kafka/... keymap themes"},

	{"ui/terminal", "kafka/task"},
	{"ui/cli", "kafka/... state/* demo/* views/words/report views/words/maptext views/words/journeytext " +
		"ui/terminal"},
	{"ui/screentest", "kafka/kafkatest"},
	{"ui", "views/... state/... kafka/... keymap themes ui/terminal"},
}

func matchesAny(patterns, path string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		if folder, whole := strings.CutSuffix(pattern, "/..."); whole {
			return path == folder || strings.HasPrefix(path, folder+"/")
		}
		matched, _ := filepath.Match(pattern, path)
		return matched
	})
}

func isThirdParty(path string) bool {
	host, _, _ := strings.Cut(path, "/")
	return strings.Contains(host, ".")
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-json=ImportPath,Imports,Deps", "./...").Output()
	kafkatest.Must(t, err)
	local := func(path string) (string, bool) {
		relative, err := filepath.Rel("batchscope", path)
		return relative, err == nil && filepath.IsLocal(relative)
	}
	for decoder := json.NewDecoder(strings.NewReader(string(listing))); ; {
		var listed struct {
			ImportPath    string
			Imports, Deps []string
		}
		if err := decoder.Decode(&listed); err == io.EOF {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		name, _ := local(listed.ImportPath)
		rule := slices.IndexFunc(mayImport, func(r struct{ importer, allowed string }) bool { return matchesAny(r.importer, name) })
		if rule < 0 {
			t.Fatalf("%s has no rule", name)
		}
		below := matchesAny("kafka/... demo/...", name)
		for _, path := range listed.Imports {
			if imported, ours := local(path); ours && !matchesAny(mayImport[rule].allowed, imported) || !below && strings.Contains(path, "franz-go") {
				t.Errorf("%s must not import %s", name, path)
			}
		}
		if (below || matchesAny("state state/*", name)) && slices.Contains(listed.Deps, "github.com/charmbracelet/bubbletea") {
			t.Errorf("%s must not depend on Bubble Tea", name)
		}
		if name == "kafka/traffic/ledger" && slices.ContainsFunc(listed.Deps, isThirdParty) {
			t.Errorf("%s must depend on the standard library alone", name)
		}
	}
}

func TestTheTopLevelIsTheDesignCards(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir(".")
	kafkatest.Must(t, err)
	// A build leaves the program itself here.
	const allowed = "go.mod go.sum main.go ui views kafka state keymap themes demo README.md CHANGELOG.md docs main_test.go .* batchscope"
	for _, entry := range entries {
		if !matchesAny(allowed, entry.Name()) {
			t.Errorf("%s does not belong at the top level", entry.Name())
		}
	}
}

func TestSwitchingClustersLeavesNothingOfTheOldOne(t *testing.T) {
	t.Parallel()
	first, second := kafkatest.Embedded(t), kafkatest.Embedded(t)
	old, next := first.Topic(1), second.Topic(1)
	command := program(t)
	command.Env = append(command.Env, "BATCHSCOPE_CONFIG="+kafkatest.NewFolder(t).Write("config.toml", `default_profile = "one"`,
		"[profiles.one]", `brokers = "`+first.Bootstrap()+`"`, "[profiles.two]", `brokers = "`+second.Bootstrap()+`"`, "read_only = true", `colour = "red"`,
		"[profiles.broken]", `file = "missing.properties"`, "[keys]", `sned = "x"`))
	terminal, checkRestored := onTerminal(t, command)
	terminal.WaitFor("one · 3 brokers", old, `there is no action "sned"`).Press("~").Type("broken").Press("enter").WaitFor("Failed to open broken", "no such file", old)
	terminal.Press("~").Type("two").Press("enter").WaitFor("two · 3 brokers", "read-only", next).WaitForNo(old)
	terminal.Press("!").WaitFor("There have been no messages").Escape("by name").WaitForNo("no messages").Press("q")
	kafkatest.Must(t, command.Wait())
	checkRestored()
}
