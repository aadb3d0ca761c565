//go:build !apache

package kafkatest

import (
	"flag"
	"testing"
)

// By default, go test runs as many tests at once as there are cores. A test with a broker spends most of its time
// waiting, so every package that imports this one gets a higher default. A -parallel flag is parsed later, and wins.
func init() {
	testing.Init()
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
}
