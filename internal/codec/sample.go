package codec

// Compressible reports whether deflating data, a piece or a whole small file,
// is worth a try. The answer depends on its arguments alone.
func Compressible(data []byte, level, minGain int) bool {
	return level > 0 && minGain < 100 && len(data) > Overhead
}
