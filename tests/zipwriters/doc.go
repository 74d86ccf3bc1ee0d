// Package zipwriters has the packer read ZIPs that zip, 7-Zip, Python and Java write:
//
//	go test -tags tools ./tests/zipwriters
package zipwriters
