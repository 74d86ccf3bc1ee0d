package fores

import (
	"errors"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A Verifier checks a pair in small steps, so that a game can do it between
// frames: first the base against its PackHash, then each payload that the view
// takes from the patch, once.
type Verifier struct {
	pair *Reader

	hashed   int64
	hash     uint64
	baseDone bool

	next    int           // in the catalog
	payload *openResource // of the entry at next, if it is partly read
	verdict map[Entry]error

	baseDamage  error
	patchDamage formats.Problems
}

// NewVerifier returns a verifier that has read nothing yet.
func (r *Reader) NewVerifier() *Verifier {
	v := &Verifier{pair: r, hashed: headerSize, hash: fnv.Start, verdict: map[Entry]error{}}
	if r.patch.Damage != nil {
		v.patchDamage = formats.Problems{r.patch.Damage}
	}
	if r.patch.Committed == 0 {
		v.next = r.Len()
	}
	return v
}

// Done reports whether there is nothing left to check.
func (v *Verifier) Done() bool { return v.baseDone && v.next == v.pair.Len() }

// BaseDamage returns what was found wrong with the base so far.
func (v *Verifier) BaseDamage() error { return v.baseDamage }

// PatchDamage returns what was found wrong with the patch so far, as
// [formats.Problems] with an [io/fs.PathError] for each damaged path.
func (v *Verifier) PatchDamage() error { return v.patchDamage.Err() }

// Step hashes or decodes up to limit more bytes. Its error is a failure to
// read, never damage, and the step can be tried again.
func (v *Verifier) Step(limit int64) error {
	limit = max(limit, 1)
	if !v.baseDone {
		return v.stepBase(limit)
	}
	buf := verifyBuffers.Get().(*verifyBuffer)
	defer verifyBuffers.Put(buf)
	for limit > 0 && !v.Done() {
		n, err := v.stepPatch(buf[:min(limit, int64(len(buf)))])
		if err != nil {
			return err
		}
		limit -= max(int64(n), entrySize) // passing over an entry takes time too
	}
	return nil
}

func (v *Verifier) stepBase(limit int64) error {
	n := min(limit, v.pair.baseSize-v.hashed)
	hash, err := hashRange(v.hash, v.pair.base, v.hashed, n)
	if unlessCorrupt(err) != nil {
		return err
	}
	v.hash, v.hashed = hash, v.hashed+n
	if err == nil && v.hashed == v.pair.baseSize && hash != v.pair.PackHash() {
		err = formats.Corruptf("the base does not match its PackHash")
	}
	v.baseDone, v.baseDamage = err != nil || v.hashed == v.pair.baseSize, err
	return nil
}

func (v *Verifier) stepPatch(buf []byte) (n int, err error) {
	resource := v.pair.At(v.next)
	damage, known := v.verdict[resource.pathless()]
	if resource.InPatch && !known {
		if v.payload == nil {
			v.payload = resource.open()
		}
		if n, err = v.payload.Read(buf); err == nil {
			return n, nil
		}
		_ = v.payload.Close() // only read from
		v.payload = nil
		if errors.Is(err, formats.ErrCorrupt) {
			damage, n = errors.Unwrap(err), len(buf) // a failed read does not tell what it cost
		} else if !errors.Is(err, io.EOF) {
			return 0, err
		}
		v.verdict[resource.pathless()] = damage
	}
	if damage != nil {
		v.patchDamage = append(v.patchDamage, resource.readError(damage))
	}
	v.next++
	return n, nil
}

// hashRange continues hash over size bytes of file.
func hashRange(hash uint64, file io.ReaderAt, offset, size int64) (uint64, error) {
	buf := verifyBuffers.Get().(*verifyBuffer)
	defer verifyBuffers.Put(buf)
	for size > 0 {
		b := buf[:min(size, verifyBufferSize/4)] // stays in a core's cache
		if err := unpack.ReadFull(file, b, offset); err != nil {
			return 0, err
		}
		hash, offset, size = fnv.Update(hash, b), offset+int64(len(b)), size-int64(len(b))
	}
	return hash, nil
}
