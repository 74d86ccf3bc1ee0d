package site

import (
	"cmp"
	"maps"
	"math/big"
	"math/bits"
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
)

// requestSize is about what the headers of a request and its reply take.
const requestSize = 500

// Price is the time that getting a blob takes, in bytes of download.
func (b Blob) Price() int64 { return b.Size + requestSize }

// Price adds the time of applying it.
func (d Delta) Price() int64 { return d.Blob.Price() + d.Work }

// Route chooses deltas that make wanted versions for less than fetching them would
// cost, and returns them in the order in which they apply. It is told that cost by
// the versions' IDs. A delta may start from what an earlier one makes, and so a
// player can be any number of releases behind.
func Route(deltas []Delta, has func(id content.Sum) bool, wanted map[content.Sum]int64) (route []Delta) {
	// A chain is a delta with all those that lead up to it, as a set of their numbers.
	type chain struct {
		last   int
		deltas *big.Int
		price  int64
	}
	priceOf := func(set *big.Int) (price int64) {
		for at, word := range set.Bits() {
			for ; word != 0; word &= word - 1 {
				price += deltas[at*bits.UintSize+bits.TrailingZeros(uint(word))].Price()
			}
		}
		return price
	}
	var chains []chain
	cheapest := map[content.Sum]chain{}
	for i, d := range deltas {
		c, isReachable := chain{last: i, deltas: new(big.Int).SetBit(new(big.Int), i, 1)}, true
		for _, id := range d.From {
			if has(id) {
				continue
			}
			before, found := cheapest[id]
			if isReachable = found; !found {
				break
			}
			c.deltas.Or(c.deltas, before.deltas)
		}
		if !isReachable {
			continue
		}
		c.price = priceOf(c.deltas)
		chains = append(chains, c)
		for _, id := range d.To {
			if other, found := cheapest[id]; !found || c.price < other.price {
				cheapest[id] = c
			}
		}
	}

	wanted = maps.Clone(wanted)
	worth := func(c chain) (sum int64) {
		for _, id := range deltas[c.last].To {
			sum += wanted[id]
		}
		return sum
	}
	bargains := make([]float64, len(deltas))
	for _, c := range chains {
		bargains[c.last] = float64(worth(c)) / float64(c.price)
	}
	slices.SortStableFunc(chains, func(a, b chain) int { return cmp.Compare(bargains[b.last], bargains[a.last]) })
	chosen := new(big.Int)
	for _, c := range chains {
		if worth := worth(c); worth > 0 && priceOf(new(big.Int).AndNot(c.deltas, chosen)) < worth {
			chosen.Or(chosen, c.deltas)
			for _, id := range deltas[c.last].To {
				delete(wanted, id)
			}
		}
	}
	for i, d := range deltas {
		if chosen.Bit(i) == 1 {
			route = append(route, d)
		}
	}
	return route
}
