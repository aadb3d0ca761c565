package cli

import (
	"io"

	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

type clientObject struct {
	ClientID           string             `json:"client_id"`
	Host               *string            `json:"host"`
	Service            string             `json:"service"`
	Instance           *string            `json:"instance"`
	Ended              *int64             `json:"ended_ms"`
	EndedAbruptly      bool               `json:"ended_abruptly"`
	Software           *string            `json:"software"`
	Version            *string            `json:"version"`
	Role               string             `json:"role"`
	Reads              []string           `json:"reads"`
	Writes             []string           `json:"writes"`
	RecordsSent        int64              `json:"records_sent"`
	RecordsFetched     int64              `json:"records_fetched"`
	Batches            int64              `json:"batches"`
	Retries            int64              `json:"retries"`
	Duplicates         *int64             `json:"duplicates"`
	PossibleDuplicates int64              `json:"possible_duplicates"`
	Reordered          *int64             `json:"reordered"`
	PossibleReordered  int64              `json:"possible_reordered"`
	Lost               *int64             `json:"lost"`
	PossibleLost       int64              `json:"possible_lost"`
	Acks               *string            `json:"acks"`
	Idempotent         *bool              `json:"idempotent"`
	Metrics            map[string]float64 `json:"metrics"`
	MetricsAge         *int64             `json:"metrics_age_ms"`
	UndecodedFrames    int64              `json:"undecoded_frames"`
	DroppedEvents      int64              `json:"dropped_events"`
	Findings           []findingObject    `json:"findings"`
	Notes              []string           `json:"notes"`
}

type findingObject struct {
	ID       findings.ID `json:"id"`
	Evidence string      `json:"evidence"`
	Advice   string      `json:"advice"`
}

func (r clientReport) writeJSON(out io.Writer) error {
	encoder := newJSONEncoder(out)
	for i, c := range r.Clients {
		if err := encoder.Encode(r.objectOf(c, r.found[i])); err != nil {
			return err
		}
	}
	return nil
}

func (r clientReport) objectOf(c *ledger.Client, found []findings.Finding) clientObject {
	u, verdict := &c.Usage, &c.Verdict
	software, version := findings.Software(c)
	seenWhole := r.Missed+u.Undecoded == 0 || !findings.Produces(c)
	object := clientObject{
		ClientID: c.ID, Host: known(c.Host, c.Host != ""),
		Service: c.Instance.Service, Instance: known(c.Instance.Name, c.Instance.Name != ""),
		Ended: known(c.Instance.Ended.Local().UnixMilli(), c.Instance.Ended != 0), EndedAbruptly: c.Instance.Abrupt,
		Software: known(software, software != ""), Version: known(version, version != ""), Role: findings.Role(c),
		Reads: append([]string{}, c.Reads...), Writes: append([]string{}, c.Topics()...),
		RecordsSent: u.Sent.Records, RecordsFetched: u.Fetched.Records, Batches: u.Sent.Batches, Retries: u.Sent.Retries,
		Duplicates: known(verdict.Duplicated.Least, seenWhole && !verdict.Indistinct), PossibleDuplicates: verdict.Duplicated.Possible(),
		Reordered: known(verdict.Reordered.Least, seenWhole), PossibleReordered: verdict.Reordered.Possible(),
		Lost: known(verdict.Lost.Least, seenWhole), PossibleLost: verdict.Lost.Possible(),
		UndecodedFrames: u.Undecoded, DroppedEvents: r.Missed,
		Findings: []findingObject{}, Notes: append([]string{}, findings.Notes(c)...),
	}
	if findings.Produces(c) {
		object.Acks, object.Idempotent = &c.Settings.Acks, &c.Settings.Idempotent
	}
	if report := u.Telemetry; report.Poll != nil {
		object.Metrics, object.MetricsAge = report.Poll.Metrics, new(r.At.Sub(report.At).Milliseconds())
	}
	for _, f := range found {
		object.Findings = append(object.Findings, findingObject{f.ID, f.Evidence, f.Advice})
	}
	return object
}
