package findings

import (
	"fmt"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// Notes says what could not be made out of a client.
func Notes(c *ledger.Client) (notes []string) {
	u := &c.Usage
	for _, id := range []ID{Lost, Duplicates, Reordered} {
		if doubt := Doubt(id, c); doubt != "" {
			notes = append(notes, doubt)
		}
	}
	if c.Instance.Sharing > 1 {
		notes = append(notes, fmt.Sprintf("At least %d clients have used this client id from this address at the same time, "+
			"as their member ids or producer ids show. They cannot be told apart, so give each its own client id.", c.Instance.Sharing))
	}
	if u.Connections.Returned && c.Instance.Count == 1 {
		notes = append(notes, "It closed all of its connections and came back. Nothing shows whether it was restarted, "+
			"so these figures cover the whole time.")
	}
	const many = 20
	if p := u.Pace; p.Prompt >= many && inTurn(p) && share(p.Prompt, p.Steps) > 0.5 && syncSend(subject{Client: c}) == "" {
		notes = append(notes, "Each record follows the ack before it. Run with --fault delay=100ms,times=10 to see if it waits for them.")
	}
	if u.Undecoded > 0 {
		notes = append(notes, were(text.English, u.Undecoded, "frame")+" passed on without being understood.")
	}
	return notes
}

// Unseen says what is missing from a snapshot, so that the absence of a finding proves nothing.
func Unseen(snapshot ledger.Snapshot) (gaps []string) {
	if snapshot.Missed > 0 {
		gaps = append(gaps, were(text.English, snapshot.Missed, "event")+" dropped, since they came faster than they could be traced or recorded")
	}
	if snapshot.ForgottenClients > 0 {
		gaps = append(gaps, were(text.English, int64(snapshot.ForgottenClients), "client")+" forgotten, to bound the memory")
	}
	var undecoded int64
	for _, c := range snapshot.Clients {
		undecoded += c.Usage.Undecoded
	}
	if undecoded > 0 {
		gaps = append(gaps, text.Plural(undecoded, "frame")+" could not be read. batchscope reads the record format of "+
			"Kafka 0.11 and later, so set an old client to a newer protocol version")
	}
	for _, refusals := range snapshot.Refusals {
		if refusals.Unseen {
			gaps = append(gaps, "a client was turned away: "+refusals.String())
		}
	}
	return gaps
}

// Refused words what the proxy did not pass on.
func Refused(r ledger.Refusals) string {
	from := text.Dots(r.Client.ID, r.Client.Host, times(r.Count))
	if r.Try == "" {
		return fmt.Sprintf("%s (%s).", capital(r.What), from)
	}
	return fmt.Sprintf("%s (%s). %s.", capital(r.What), from, r.Try)
}
