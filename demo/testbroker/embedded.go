//go:build !apache

package testbroker

import "testing"

// New starts brokers for one test.
func New(t testing.TB) *Broker {
	t.Helper()
	return Embedded(t)
}
