package fores

import (
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// each runs jobs that call holds. The first time, it also checks the PackHash
// of the target, on which their verdicts rest.
func (p *planner) each(ctx context.Context, n int, job func(i int) error) error {
	return parallel.For(ctx, p.Threads, n+1, func(i int) error {
		if i > 0 {
			return job(i - 1)
		}
		if _, composed := p.target.base.(composition); composed || p.targetChecked {
			return nil
		}
		p.targetChecked = true
		return blameTarget(p.target.VerifyPackHash(ctx))
	})
}

// holds reports whether local, which has the hash and size of wanted, is intact
// and can stand in for it.
func holds(ctx context.Context, local, wanted Resource) (bool, error) {
	// The PackHash does not vouch for a payload in the target's own patch.
	if wanted.InPatch {
		if err := local.verify(ctx, formats.Work{}); err != nil {
			return false, unlessCorrupt(err)
		}
	}
	return haveEqualBytes(local, wanted)
}

// haveEqualBytes reports whether two resources of equal hash and size have equal
// bytes.
func haveEqualBytes(a, wanted Resource) (bool, error) {
	equal, err := a.Equal(wanted)
	// If wanted is the damaged one, copying it will say so.
	return equal, unlessCorrupt(err)
}

func blameTarget(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the target: %w", err)
}
