package content

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A Sum is a SHA-256. As text it is hex.
type Sum [sha256.Size]byte

// SumOf hashes the bytes of source.
func SumOf(ctx context.Context, source Source) (Sum, error) {
	hash := sha256.New()
	if err := Copy(ctx, hash, source, nil); err != nil {
		return Sum{}, err
	}
	return Sum(hash.Sum(nil)), nil
}

// IsZero reports whether s is the zero value, which stands for no sum.
func (s Sum) IsZero() bool { return s == Sum{} }

func (s Sum) String() string { return hex.EncodeToString(s[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (s Sum) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return fmt.Errorf("%.70q is not a SHA-256", text)
	}
	_, err := hex.Decode(s[:], text)
	return err
}
