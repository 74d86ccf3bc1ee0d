// Package squeeze compresses a text that fits in memory, as one Zstandard frame.
// If both sides have an earlier version of the text, only the difference takes room.
package squeeze

import (
	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/formats"
)

// Compress takes an earlier version, or nil.
func Compress(text, earlier []byte) []byte {
	// Setting up a strong encoder takes longer than a short text is worth.
	const short = 32 << 10
	level := zstd.SpeedBetterCompression
	if len(text) < short {
		level = zstd.SpeedDefault
	}
	window := zstd.MinWindowSize
	for window < min(len(text)+len(earlier), zstd.MaxWindowSize) {
		window *= 2
	}
	options := []zstd.EOption{
		zstd.WithEncoderLevel(level), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
		zstd.WithAllLitEntropyCompression(true), zstd.WithLowerEncoderMem(true), zstd.WithSingleSegment(true),
	}
	if earlier != nil {
		options = append(options, zstd.WithEncoderDictRaw(0, earlier))
	}
	encoder, _ := zstd.NewWriter(nil, options...) // only an option that is out of range can fail
	return encoder.EncodeAll(text, nil)
}

// Expand returns a text of at most limit bytes. Its error wraps [formats.ErrCorrupt].
func Expand(compressed, earlier []byte, limit int) ([]byte, error) {
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(uint64(limit))}
	if earlier != nil {
		options = append(options, zstd.WithDecoderDictRaw(0, earlier))
	}
	decoder, _ := zstd.NewReader(nil, options...) // only an option that is out of range can fail
	defer decoder.Close()
	text, err := decoder.DecodeAll(compressed, nil)
	if err != nil {
		return nil, formats.Corruptf("%w", err)
	}
	return text, nil
}
