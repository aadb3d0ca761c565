//go:build unix

package cli_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestAFaultThatChangesAGroupOrItsRecordsNeedsConsentOutsideTheEmbeddedCluster(t *testing.T) {
	t.Parallel()
	bootstrap := kafkatest.New(t).Bootstrap()
	proxy := func(args ...string) []string {
		return append(append([]string{"proxy", "--port", "0"}, args...), "--", kafkatest.Program(t), "--version")
	}
	for _, kind := range []string{
		"rebalance", "redeliver", "corrupt", "hold=1s,api=Heartbeat", "error=OFFSET_OUT_OF_RANGE,api=Fetch",
	} {
		shell{t: t}.run(proxy("--fault", kind, "-b", bootstrap)...).exits(2, "the fault "+kind+" needs --yes")
		shell{t: t}.run(proxy("--fault", kind, "-b", bootstrap, "--yes")...).exits(1, "was never injected")
	}
	shell{t: t}.run(proxy("--fault", "rebalance")...).exits(1, "was never injected")
	shell{t: t}.run(proxy("--fault", "hold")...).exits(1, "was never injected")
	shell{t: t}.run(proxy("--fault", "lose-ack", "-b", bootstrap)...).exits(1, "was never injected")
	shell{t: t}.run(proxy("--fault", "redeliver", "-b", bootstrap, "--yes", "--read-only")...).exits(2, "read-only")
	shell{t: t}.run(proxy("--fault", "corrupt", "-b", bootstrap, "--yes", "--read-only")...).
		exits(1, "was never injected")
}
