package streamdisc

import (
	"crypto/tls"
	"testing"
)

func TestOnlyLoopbackIsPlainTextByDefault(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.1": true, "::1": true,
		"192.0.2.1": false, "127.0.0.1.invalid": false, "localhost.invalid": false,
	} {
		if (Options{}).plainText(host) != want || !(Options{Insecure: true}).plainText(host) ||
			(Options{Insecure: true, TLS: &tls.Config{}}).plainText(host) {
			t.Error(host)
		}
	}
}
