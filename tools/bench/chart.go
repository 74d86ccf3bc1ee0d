package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart draws a bar for each time that was set beside a peer's. It has its own
// background, so that it reads on light and dark pages.
func chart(results []result) string {
	const left, barSpace, width, top, rowHeight = 390, 394, 800, 44, 26
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool {
		return !r.isSpeed() || r.hasFailed() || len(r.figures()) == 0
	})
	longest := 1.0
	for _, r := range results {
		longest = max(longest, geometricMean(r.figures()))
	}
	// The scale is logarithmic from a half, since the ratios are far apart.
	length := func(ratio float64) float64 { return barSpace * max(math.Log(2*ratio), 0) / math.Log(2*longest) }

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>How many times faster rules_pak is than each peer</title>
<rect width="%[1]d" height="%[2]d" rx="6" fill="#fff"/>
<text x="16" y="26"><tspan font-weight="bold">Times faster than the peer.</tspan> The scale is logarithmic, and grey ends at 1x.</text>
`, width, top+len(results)*rowHeight+8)
	for i, r := range results {
		mean := geometricMean(r.figures())
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">
<text x="-62" y="14" text-anchor="end">%s <tspan fill="#59636e">vs %s</tspan></text>
<rect width="%.1f" height="18" fill="#2f81f7"/><rect width="%.1f" height="18" fill="#afb8c1"/>
<text x="-8" y="14" text-anchor="end" font-weight="bold">%s</text>
</g>
`, left, top+i*rowHeight, html.EscapeString(r.label), html.EscapeString(r.peer),
			length(mean), length(min(mean, 1)), factor(mean))
	}
	return svg.String() + "</svg>\n"
}
