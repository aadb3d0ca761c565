//go:build unix

package ui_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/kafkatest"
	"batchscope/state/configfile"
	"batchscope/views"
)

// Quitting, the editor and saving files are left out, and so are the palette and the menu, which reach them.
var monkeyKeys = strings.Fields(`1 2 3 4 5 6 t enter enter enter esc esc ? ! T y y n up up down down pgup pgdown g G left right tab shift+tab
	/ O I p o ] [ # a u b i H v V & m M e r ctrl+s ctrl+s ctrl+x ctrl+n ctrl+g ctrl+r ctrl+l ctrl+y ctrl+b ctrl+f space - s P w c f L D E x B C A F R
	7 . f9 , ; shift+left shift+right = $ ^ f3 @ * J J K X d z backspace wheel-up 8 8 9 < > N U { ' f10 э Д ^ ( ) ` + "` `")

func TestRandomKeysPastesAndResizesBreakNothing(t *testing.T) {
	// It runs alone, so that any new goroutine is its own.
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { kafkatest.Eventually(t, func() error { return goleak.Find(before) }) })
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			// The keys write wherever they land, so the cluster must be this test's alone.
			b := kafkatest.Embedded(t)
			topic := b.Topic(3)
			b.Write(topic, numbered(300)...)
			b.Begin(topic, kafkatest.Values(1, "世界\x1b[2J", "")...).Abort()
			b.Commit("readers", topic, map[int32]int64{0: 7})
			config := configfile.Config{Keys: []configfile.Choice{{Name: "mouse", Values: []string{"f11"}}}}
			s := opening{view: views.Flow, topic: topic, sandbox: true, config: config}.on(t, b.Addresses)
			t.Cleanup(func() {
				if output := s.Output(); t.Failed() {
					t.Logf("the output ends with %q", output[max(0, len(output)-2000):])
					kafkatest.Must(t, pprof.Lookup("goroutine").WriteTo(t.Output(), 1))
				}
			})
			random := rand.New(rand.NewPCG(seed, 1))
			for step := range 150 {
				for range 5 {
					key := monkeyKeys[random.IntN(len(monkeyKeys))]
					s.Press(key)
					if key == "enter" {
						// Enter may have opened the menu, which any action's key closes.
						s.Press("f11")
					}
				}
				if step%9 == 0 {
					s.Paste("привет\n世界\t{{counter}}")
					b.MoveLeader(topic, random.Int32N(3))
				}
				if step%15 == 5 {
					// A journey takes more keys in a row than chance would give it.
					s.Press("esc", "esc", "esc", "4", "^", "enter").Type("k7\r(-2d\r")
				}
				if step%40 == 10 {
					vanishAndReturn(t, b, func() { s.Press("1", "2", "3", "esc", "4") })
				}
				// Being told its new size shows that the UI is alive, and gives its subscriptions a turn.
				s.Resize(45, 1+step%16).WaitFor(fmt.Sprintf("45×%d", 1+step%16))
				s.Resize(60+random.IntN(140), 18+random.IntN(30)).WaitFor("Lessons")
			}
			// A fault can leave a record unknown, and a crashed member can hold a lesson's group.
			if err := s.quit(); err != nil && !regexp.MustCompile("not known to be stored|could not remove its topic or group").MatchString(err.Error()) {
				t.Fatalf("the UI ended with: %v\n%s", err, s.Screen())
			}
		})
	}
}

func vanishAndReturn(t *testing.T, b *kafkatest.Broker, meanwhile func()) {
	const node = 2
	kafkatest.Must(t, b.Brokers.Do(t.Context(), nodes.Command{Verb: nodes.Stop, Broker: node}))
	meanwhile()
	kafkatest.Must(t, b.Brokers.Do(t.Context(), nodes.Command{Verb: nodes.Start, Broker: node}))
}
