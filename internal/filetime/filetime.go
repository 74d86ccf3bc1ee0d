// Package filetime converts Windows' FILETIME, which counts ticks of 100 ns from 1601.
package filetime

import "time"

const (
	ticksPerSecond    = 10_000_000
	secondsBeforeUnix = 11_644_473_600
)

// Ticks returns 0 for a time before 1601, such as the zero time.
func Ticks(t time.Time) uint64 {
	seconds := t.Unix() + secondsBeforeUnix
	if seconds < 0 {
		return 0
	}
	return uint64(seconds)*ticksPerSecond + uint64(t.Nanosecond()/100)
}

// Time returns the time in UTC.
func Time(ticks uint64) time.Time {
	return time.Unix(int64(ticks/ticksPerSecond)-secondsBeforeUnix, int64(ticks%ticksPerSecond)*100).UTC()
}
