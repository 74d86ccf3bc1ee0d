// Package update tests the real command against nginx on loopback, with the real
// minisign:
//
//	go test -tags tools ./tests/update
package update
