package fetch

import (
	"cmp"
	"slices"
)

// A Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int64 }

// Size returns the number of bytes.
func (s Span) Size() int64 { return s.End - s.Start }

// Total adds up the sizes of spans.
func Total(spans []Span) (total int64) {
	for _, span := range spans {
		total += span.Size()
	}
	return total
}

// Merge sorts spans, and joins those with so little between them that it costs
// less than a request. The more requests there would be, the more it bridges.
func Merge(spans []Span) []Span {
	const narrowGap, wideGap, fewRequests = 4 << 10, 256 << 10, 32
	spans = slices.DeleteFunc(spans, func(span Span) bool { return span.Size() <= 0 })
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for gap := int64(narrowGap); gap == narrowGap || gap <= wideGap && len(spans) > fewRequests; gap *= 2 {
		merged := spans[:0]
		for _, span := range spans {
			if last := len(merged) - 1; last >= 0 && span.Start-merged[last].End <= gap {
				merged[last].End = max(merged[last].End, span.End)
			} else {
				merged = append(merged, span)
			}
		}
		spans = merged
	}
	return spans
}

// Common returns the bytes that lie in both a and b, each of which is in order.
func Common(a, b []Span) (common []Span) {
	for len(a) > 0 && len(b) > 0 {
		if both := (Span{max(a[0].Start, b[0].Start), min(a[0].End, b[0].End)}); both.Size() > 0 {
			common = append(common, both)
		}
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return common
}
