package findings

import (
	"fmt"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// Notes says what could not be determined about a client.
func Notes(c *ledger.Client) (notes []string) {
	u := &c.Usage
	for _, id := range []ID{Lost, Duplicates, Reordered} {
		if doubt := Doubt(id, c); doubt != "" {
			notes = append(notes, doubt)
		}
	}
	if c.Instance.Sharing > 1 {
		notes = append(notes, fmt.Sprintf("At least %d clients used this client id from this address at the same "+
			"time, as their member ids or producer ids show. Their figures are combined here. "+
			"To see them separately, give each its own client id.", c.Instance.Sharing))
	}
	if u.Connections.Returned && c.Instance.Count == 1 {
		notes = append(notes, "The client closed all of its connections and later reconnected. "+
			"Its requests do not show whether it was restarted, so these figures cover the whole time.")
	}
	const many = 20
	p := u.Pace
	if p.Prompt >= many && inTurn(p) && share(p.Prompt, p.Steps) > 0.5 && syncSend(subject{Client: c}) == "" {
		notes = append(notes, "Each record was sent right after the previous one was acknowledged, so the "+
			"application may be waiting for each send. To find out, run the proxy with --fault delay=100ms,times=10.")
	}
	for _, note := range []string{departureNote(c), unsentNote(c), unansweredNote(c), recoveryNote(c)} {
		if note != "" {
			notes = append(notes, note)
		}
	}
	if u.Undecoded > 0 {
		notes = append(notes, text.Count(u.Undecoded)+" of the client's requests and replies could not be decoded. "+
			"Their contents are missing from these figures.")
	}
	return notes
}

// Unseen says what is missing from a snapshot, so that the absence of a finding proves nothing.
func Unseen(snapshot ledger.Snapshot) (gaps []string) {
	if snapshot.Missed > 0 {
		gaps = append(gaps, were(text.English, snapshot.Missed, "event")+
			" dropped, because events arrived faster than they could be traced or recorded")
	}
	if snapshot.ForgottenClients > 0 {
		gaps = append(gaps, were(text.English, int64(snapshot.ForgottenClients), "client")+
			" forgotten to limit memory use")
	}
	var undecoded int64
	for _, c := range snapshot.Clients {
		undecoded += c.Usage.Undecoded
	}
	if undecoded > 0 {
		gaps = append(gaps, text.Count(undecoded)+" of the requests and replies could not be decoded. "+
			"batchscope reads the record format of Kafka 0.11 and later, "+
			"so configure an old client to use a newer protocol version")
	}
	for _, refusals := range snapshot.Refusals {
		if refusals.Unseen {
			gaps = append(gaps, refusals.String())
		}
	}
	return gaps
}

// Refused describes a connection or a request that the proxy did not forward.
func Refused(r ledger.Refusals) string {
	from := times(r.Count)
	switch {
	case r.Client.ID != "":
		from += ", from " + r.Client.ID + " at " + r.Client.Host
	case r.Client.Host != "":
		from += ", from " + r.Client.Host
	}
	if r.Try == "" {
		return fmt.Sprintf("%s (%s).", capital(r.What), from)
	}
	return fmt.Sprintf("%s (%s). %s.", capital(r.What), from, r.Try)
}
