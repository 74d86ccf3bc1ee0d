package main

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// against returns a result in which we take a second, and the peer so many.
func against(job string, target float64, seconds ...float64) result {
	r := result{pair: pair{job: job, peer: "a | b", target: target}}
	for _, s := range seconds {
		r.timings = append(r.timings, timing{"game", time.Second, time.Duration(s * 1e9)})
	}
	return r
}

var sampleResults = []result{
	against("fast", 2, 2, 8),
	against("slow <on average>", 2, 1, 3.61),
	against("slow on one", 2, 0.5, 32),
	against("no target", 0, 3),
	against("no input", 2),
	{pair{job: "no peer"}, []timing{{input: "game", ours: time.Second}}},
}

func TestSummaryJudgesMeanAndWorst(t *testing.T) {
	want := `| fast | a \| b | 4.00x | 2.00x | 2x: met |
| slow <on average> | a \| b | 1.90x | 1.00x | 2x: **missed** |
| slow on one | a \| b | 4.00x | 0.50x | 2x: **missed** |
| no target | a \| b | 3.00x | 3.00x |  |
`
	if diff := cmp.Diff(want, summary(sampleResults).rows); diff != "" {
		t.Error(diff)
	}
}

func TestChartHasABarForEachTarget(t *testing.T) {
	var svg struct {
		Labels []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(chart(sampleResults)), &svg); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(svg.Labels, ","), "fast ,4.0x,slow <on average> ,1.9x,slow on one ,4.0x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]time.Duration{90, 1, 4}), median([]time.Duration{90, 1, 4, 6}); odd != 4 || even != 5 {
		t.Errorf("got %d and %d, want 4 and 5", odd, even)
	}
}
