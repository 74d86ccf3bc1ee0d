//go:build !amd64 || purego

package fnv

func suitsVectors(int) bool { return false }

func updateVector(h uint64, b []byte) uint64 { return updateSerial(h, b) }
