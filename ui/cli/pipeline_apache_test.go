//go:build apache

package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

// pipeline is the services of demo/apache/clients/pipeline, on topics and groups of their own.
type pipeline struct {
	*kafkatest.Broker
	t       *testing.T
	program string
	prefix  string
}

var (
	pipelineTopics = []string{"orders", "orders.retry", "orders.dlq", "payments", "shipments", "emails"}
	// pipelineMembers counts the instances in each group.
	pipelineMembers = map[string]int{"billing": 2, "shipping": 1, "mailer": 1}
)

func TestAPipelineOfOtherClientsHasItsTrueMapAndJourneys(t *testing.T) {
	t.Parallel()
	p := newPipeline(t)
	recording := kafkatest.NewFolder(t).Path("run.jsonl")
	address, stopProxy := p.startProxy(recording)
	services := p.startServices(address)
	shipped, retried, dead := p.placeOrders(address)
	stopProxy()
	for _, service := range services {
		service.Stop()
	}

	t.Run("behind the proxy", func(t *testing.T) {
		kafkatest.Equal(t, "the arrows", p.arrows("seen", p.run("map", recording, "--json").exits(0)), []string{
			"Shipping → shipments",
			"billing.py → orders.dlq",
			"billing.py → orders.retry",
			"billing.py → payments",
			"checkout.py → orders",
			"mailer.js → emails",
			"orders → billing.py in billing",
			"orders → mailer.js in mailer",
			"orders.retry → billing.py in billing",
			"payments → Shipping in shipping",
		})
		if shown := p.run("map", recording).exits(0).out; !strings.Contains(shown, "billing.py ×2") {
			t.Errorf("billing does not have two instances:\n%s", shown)
		}
	})

	t.Run("without the proxy", func(t *testing.T) {
		// The exit code depends on the other topics of the cluster, which may be too many or unreadable.
		mapped := p.run("map", "-b", p.Bootstrap(), "--infer", "--json", "--for", "0",
			"--focus", strings.Join(p.named(pipelineTopics...), ","))
		kafkatest.Equal(t, "the arrows", p.arrows("inferred", mapped), []string{
			"orders → emails",
			"orders → orders.retry",
			"orders → payments",
			"orders.retry → orders.dlq",
			"orders.retry → payments",
			"payments → shipments",
		})
	})

	t.Run("journeys", func(t *testing.T) {
		for id, want := range map[string]struct{ topics, ending string }{
			shipped: {"emails orders payments shipments", "shipments"},
			retried: {"emails orders orders.retry payments shipments", "shipments"},
			dead: {
				"emails orders orders.dlq orders.retry orders.retry",
				"It ended in the dead-letter topic orders.dlq (unknown currency XXX)",
			},
		} {
			// Naming no topic searches the whole cluster, where a topic of another test may be deleted meanwhile.
			line := []string{"journey", id, "-b", p.Bootstrap()}
			var topics []string
			for _, hop := range p.run(append(line, "--json")...).objects() {
				topics = append(topics, p.text(hop["topic"]))
			}
			kafkatest.Equal(t, id, strings.Join(slices.Sorted(slices.Values(topics)), " "), want.topics)
			told := p.run(append(line, p.named(pipelineTopics...)...)...).exits(0).out
			_, ending, _ := strings.Cut(strings.ReplaceAll(told, p.prefix, ""), "\nIt ")
			if !strings.Contains(strings.Join(strings.Fields("It "+ending), " "), want.ending) {
				t.Errorf("the journey of %s does not end with %q:\n%s", id, want.ending, told)
			}
		}
	})
}

func newPipeline(t *testing.T) pipeline {
	p := pipeline{kafkatest.New(t), t, kafkatest.Program(t), kafkatest.Name("shop") + "."}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), kafkatest.Patience)
		defer cancel()
		// What stays behind harms no other test. A group stays until its killed members have timed out.
		_, _ = p.Admin.DeleteTopics(ctx, p.named(pipelineTopics...)...)
	})
	for _, topic := range p.named(pipelineTopics...) {
		p.Remake(topic, 2)
	}
	return p
}

func (p pipeline) named(names ...string) (prefixed []string) {
	for _, name := range names {
		prefixed = append(prefixed, p.prefix+name)
	}
	return prefixed
}

func (p pipeline) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), p.program, args...)
	command.Env = append(command.Environ(), "XDG_CONFIG_HOME="+p.t.TempDir(), "XDG_STATE_HOME="+p.t.TempDir())
	return command
}

func (p pipeline) run(args ...string) result {
	var out, complaints bytes.Buffer
	command := p.command(args...)
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		kafkatest.Must(p.t, err)
	}
	if complaints.Len() > 0 {
		p.t.Logf("%s said:\n%s", args[0], &complaints)
	}
	return result{p.t, command.ProcessState.ExitCode(), out.String(), complaints.String()}
}

func (p pipeline) startProxy(recording string) (address string, stop func()) {
	printed := &running{t: p.t}
	command := p.command("proxy", "-b", p.Bootstrap(), "--port", "0", "--record", recording)
	command.Stdout = printed
	kafkatest.Must(p.t, command.Start())
	address, _, _ = strings.Cut(printed.awaitOutput("\n"), "\n")
	return address, func() {
		kafkatest.Must(p.t, command.Process.Signal(os.Interrupt))
		kafkatest.Must(p.t, command.Wait())
	}
}

// startServices returns once every instance has its partitions.
func (p pipeline) startServices(address string) (services []*kafkatest.OtherClient) {
	for _, program := range []string{"Shipping.java", "mailer.js", "billing.py", "billing.py"} {
		services = append(services, kafkatest.StartClient(p.t, "pipeline/"+program, address, p.prefix))
	}
	for name, members := range pipelineMembers {
		kafkatest.Eventually(p.t, func() error {
			described, err := p.Admin.DescribeGroups(p.t.Context(), p.prefix+name)
			group := described[p.prefix+name]
			if err != nil || group.State != "Stable" || len(group.Members) != members {
				return errors.Join(err, fmt.Errorf("%s is %s, with %d members", name, group.State, len(group.Members)))
			}
			return nil
		})
	}
	return services
}

// placeOrders returns once all have gone their way, with the ids of three whose fates differ.
func (p pipeline) placeOrders(address string) (shipped, retried, dead string) {
	const orders, retriedOnce, deadLetters = 100, 10, 4
	series := kafkatest.Name("order")
	id := func(n int) string { return fmt.Sprint(series, "x", n) }
	checkout := kafkatest.StartClient(p.t, "pipeline/checkout.py", address, p.prefix)
	for n := range orders {
		currency := "EUR"
		if n%(orders/retriedOnce) == 7 {
			currency = "CHF"
		} else if n%(orders/deadLetters) == 13 {
			currency = "XXX"
		}
		checkout.Send(id(n) + " " + currency)
	}
	checkout.Finish()
	written := map[string]int64{"emails": orders, "shipments": orders - deadLetters, "orders.dlq": deadLetters}
	for topic, want := range written {
		kafkatest.Eventually(p.t, func() error {
			if ends := p.Ends(p.prefix + topic); ends[0]+ends[1] != want {
				return fmt.Errorf("%s ends at %v, and not at %d in all", topic, ends, want)
			}
			return nil
		})
	}
	for name := range pipelineMembers {
		kafkatest.Eventually(p.t, func() error {
			lags, err := p.Admin.Lag(p.t.Context(), p.prefix+name)
			if lag := lags[p.prefix+name].Lag.Total(); err != nil || lag > 0 {
				return errors.Join(err, fmt.Errorf("%s is %d behind", name, lag))
			}
			return nil
		})
	}
	return id(50), id(57), id(63)
}

// text reads a JSON string, without the prefix of the pipeline's names.
func (p pipeline) text(field json.RawMessage) (text string) {
	kafkatest.Must(p.t, json.Unmarshal(field, &text))
	return strings.TrimPrefix(text, p.prefix)
}

// arrows lists those that touch the pipeline's topics, and are known in one way. Any other must come from a group.
func (p pipeline) arrows(knownBy string, mapped result) (arrows []string) {
	for _, arrow := range mapped.objects() {
		if !strings.Contains(string(arrow["from"])+string(arrow["to"]), p.prefix) {
			continue
		}
		line := p.text(arrow["from"]) + " → " + p.text(arrow["to"])
		if group := p.text(arrow["group"]); group != "" {
			line += " in " + group
		}
		switch way := p.text(arrow["known_by"]); {
		case way == knownBy:
			arrows = append(arrows, line)
		case way != "polled" || knownBy == "seen":
			arrows = append(arrows, line+", "+way)
		}
	}
	slices.Sort(arrows)
	return arrows
}
