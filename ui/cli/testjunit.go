package cli

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/text"
)

type junitReport struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Class     string        `xml:"classname,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitVerdict `xml:"failure"`
	Error     *junitVerdict `xml:"error"`
	Skipped   *junitVerdict `xml:"skipped"`
	SystemOut string        `xml:"system-out,omitempty"`
}

type junitVerdict struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes one test case for each scenario.
func writeJUnit(out io.Writer, topic string, outcomes []outcome, began time.Time, took time.Duration) error {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	suite := junitSuite{
		Name: "batchscope." + topic, Tests: len(outcomes),
		Time: seconds(took), Timestamp: began.UTC().Format("2006-01-02T15:04:05"),
	}
	for _, o := range outcomes {
		var explanation strings.Builder
		writeExplanation(&explanation, 0, "", o)
		one := junitCase{Name: string(o.Scenario), Class: suite.Name, Time: seconds(o.Took)}
		verdict := &junitVerdict{Message: text.Safe(strings.Join(o.Evidence, " ")), Text: explanation.String()}
		switch o.Verdict {
		case delivery.Pass:
			one.SystemOut = verdict.Text
		case delivery.Fail:
			if len(tallies(o.Result)) > 0 {
				verdict.Message = countInputs(o.Result)
			}
			one.Failure = verdict
			suite.Failures++
		case delivery.NotTested:
			one.Error = verdict
			suite.Errors++
		case delivery.NotApplicable:
			one.Skipped = verdict
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, one)
	}
	// The encoder replaces each character that XML does not allow.
	report, err := xml.MarshalIndent(junitReport{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, report)
	}
	return err
}
