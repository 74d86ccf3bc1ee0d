// Package zipreaders has unzip, 7-Zip, Python and Java read the ZIPs that we write:
//
//	go test -tags tools ./tests/zipreaders
package zipreaders
