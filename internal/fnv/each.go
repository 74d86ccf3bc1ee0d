package fnv

// A lane is an input that is being hashed alongside others.
type lane struct {
	rest []byte
	sum  *uint64
}

// SumEach sets sums[i] to the hash of inputs[i]. Without vectors it is faster
// than a loop over [Sum], as it keeps four multiplications in flight.
func SumEach(sums []uint64, inputs [][]byte) {
	var lanes [4]lane
	busy := 0
	for i, b := range inputs {
		if suitsVectors(len(b)) {
			sums[i] = updateVector(Start, b)
			continue
		}
		sums[i] = Start
		lanes[busy] = lane{b, &sums[i]}
		if busy++; busy == len(lanes) {
			busy = advance(&lanes)
		}
	}
	for _, l := range lanes[:busy] {
		*l.sum = updateSerial(*l.sum, l.rest)
	}
}

// advance hashes until a lane is done, moves the others to the front and counts them.
func advance(lanes *[4]lane) (busy int) {
	n := min(len(lanes[0].rest), len(lanes[1].rest), len(lanes[2].rest), len(lanes[3].rest))
	b0, b1, b2, b3 := lanes[0].rest[:n], lanes[1].rest[:n], lanes[2].rest[:n], lanes[3].rest[:n]
	h0, h1, h2, h3 := *lanes[0].sum, *lanes[1].sum, *lanes[2].sum, *lanes[3].sum
	for i := range n {
		h0 = (h0 ^ uint64(b0[i])) * prime
		h1 = (h1 ^ uint64(b1[i])) * prime
		h2 = (h2 ^ uint64(b2[i])) * prime
		h3 = (h3 ^ uint64(b3[i])) * prime
	}
	*lanes[0].sum, *lanes[1].sum, *lanes[2].sum, *lanes[3].sum = h0, h1, h2, h3
	for _, l := range *lanes {
		if len(l.rest) > n {
			lanes[busy] = lane{l.rest[n:], l.sum}
			busy++
		}
	}
	return busy
}
