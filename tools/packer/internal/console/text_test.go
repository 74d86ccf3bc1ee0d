package console

import "testing"

func TestSize(t *testing.T) {
	for bytes, want := range map[int64]string{
		0: "0 B", 1023: "1023 B", 1024: "1.0 KiB", 1_048_524: "1023.9 KiB", 1_048_525: "1.0 MiB",
		-1_048_570: "-1.0 MiB", 1<<30 - 1: "1.0 GiB", 1<<63 - 1: "8.0 EiB",
	} {
		if got := Size(bytes); got != want {
			t.Errorf("%d: got %q, want %q", bytes, got, want)
		}
	}
}

func TestPercent(t *testing.T) {
	for part, want := range map[int64]string{
		0: "0%", 1: "<0.1%", 30: "0.3%", 50: "1%", 9940: "99%", 9970: "99.7%", 9999: ">99.9%",
		10_000: "100%", 10_001: ">100%", 10_030: "100.3%", 25_000: "250%",
	} {
		if got := Percent(part, 10_000); got != want {
			t.Errorf("%d of 10,000: got %q, want %q", part, got, want)
		}
	}
}
