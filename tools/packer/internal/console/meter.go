package console

import "github.com/rules-pak/rules_pak/formats"

// A Meter is [Console.Track] for jobs that run one after another and tell their
// own sizes. Its user calls Close before printing.
type Meter struct {
	Console *Console

	done    int64
	batches chan int64
	ended   chan error
}

// Show starts a new bar if done is 0, and else moves it on.
func (m *Meter) Show(label string, done, total int64) {
	if done == 0 {
		m.Close()
		batches, ended := make(chan int64, 64), make(chan error)
		m.done, m.batches, m.ended = 0, batches, ended
		go func() {
			ended <- m.Console.Track(formats.Work{}, label, total, func(work formats.Work) error {
				for bytes := range batches {
					work.Report(bytes)
				}
				return nil
			})
		}()
	}
	m.batches <- done - m.done
	m.done = done
}

// Close takes the bar away.
func (m *Meter) Close() {
	if m.batches != nil {
		close(m.batches)
		<-m.ended
		m.batches = nil
	}
}
