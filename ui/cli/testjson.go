package cli

import (
	"strings"

	"batchscope/kafka/delivery"
)

// outcomeJSON is a scenario as --json prints it. Its names are part of the command's contract.
type outcomeJSON struct {
	Scenario      delivery.Scenario `json:"scenario"`
	Verdict       delivery.Verdict  `json:"verdict"`
	Inputs        int               `json:"inputs"`
	Lost          int               `json:"lost"`
	Repeated      int               `json:"repeated"`
	Stuck         int               `json:"stuck"`
	Unexpected    int               `json:"unexpected"`
	Evidence      string            `json:"evidence"`
	Advice        string            `json:"advice"`
	Recording     *string           `json:"recording"`
	Output        *string           `json:"output"`
	TookMs        int64             `json:"took_ms"`
	LostIDs       []string          `json:"lost_ids"`
	RepeatedIDs   []string          `json:"repeated_ids"`
	StuckIDs      []string          `json:"stuck_ids"`
	UnexpectedIDs []string          `json:"unexpected_ids"`
}

func newOutcomeJSON(o outcome) outcomeJSON {
	list := func(ids []string) []string { return append([]string{}, ids...) }
	return outcomeJSON{
		Scenario: o.Scenario, Verdict: o.Verdict, Inputs: o.Inputs,
		Lost: len(o.Lost), Repeated: len(o.Repeated), Stuck: len(o.Stuck), Unexpected: len(o.Unexpected),
		Evidence: strings.Join(o.Evidence, " "), Advice: o.Advice,
		Recording: known(o.recording, o.recording != ""), Output: known(o.output, o.output != ""),
		TookMs:  o.Took.Milliseconds(),
		LostIDs: list(o.Lost), RepeatedIDs: list(o.Repeated),
		StuckIDs: list(o.Stuck), UnexpectedIDs: list(o.Unexpected),
	}
}
