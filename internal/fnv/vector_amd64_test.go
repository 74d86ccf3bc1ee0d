//go:build !purego

package fnv

import "testing"

// The other tests take the best path of this processor, and this one those below it.
func TestOlderProcessors(t *testing.T) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	t.Logf("AVX2: %v, AVX-512: %v", hasAVX2, hasAVX512)
	hasAVX512 = false
	t.Run("without AVX-512", checkHashes)
	hasAVX2 = false
	t.Run("without AVX2", checkHashes)
}
