package vault

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"io"
	"slices"
	"sync"
)

// A file's Content is the hashes of its chunks, one after another. So it is read
// once and never whole, and one that has only grown stores only its end again.
const (
	chunkBytes = 1 << 20
	batchBytes = 2 << 20
)

type hash = [sha256.Size]byte

type chunk struct {
	hash hash
	data []byte // compressed
}

var buffers = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// Saver stores the files of one scan, in batches. Until it is closed, Sweep leaves its chunks alone.
type Saver struct {
	vault *Vault

	// These are guarded by the vault's mutex.
	saved   map[hash]bool
	pending []chunk
	bytes   int
}

// NewSaver returns one that must be closed.
func (v *Vault) NewSaver() *Saver {
	s := &Saver{vault: v, saved: map[hash]bool{}}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.savers[s] = true
	return s
}

// Close follows the transaction whose rows name the chunks. It reports whether there were any.
func (s *Saver) Close() bool {
	s.vault.mu.Lock()
	defer s.vault.mu.Unlock()
	delete(s.vault.savers, s)
	return len(s.saved) > 0
}

// Save returns the Content of a file. It is safe for concurrent use.
func (s *Saver) Save(file io.Reader) (string, error) {
	buffer := buffers.Get().(*[chunkBytes]byte)
	defer buffers.Put(buffer)
	var content []byte
	for {
		n, err := io.ReadFull(file, buffer[:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return "", err
		}
		if n > 0 {
			sum := sha256.Sum256(buffer[:n])
			content = append(content, sum[:]...)
			if isFull := s.add(chunk{sum, s.vault.encoder.EncodeAll(buffer[:n], nil)}); isFull {
				if err := s.vault.Write(s.Flush); err != nil {
					return "", err
				}
			}
		}
		if n < chunkBytes {
			return string(content), nil
		}
	}
}

func (s *Saver) add(c chunk) (isFull bool) {
	s.vault.mu.Lock()
	defer s.vault.mu.Unlock()
	if !s.saved[c.hash] {
		s.saved[c.hash] = true
		s.pending = append(s.pending, c)
		s.bytes += cap(c.data)
	}
	return s.bytes >= batchBytes
}

// Flush writes the chunks that are still in memory.
func (s *Saver) Flush(tx *Tx) {
	s.vault.mu.Lock()
	pending := s.pending
	s.pending, s.bytes = nil, 0
	s.vault.mu.Unlock()
	for _, c := range pending {
		tx.exec("INSERT OR IGNORE INTO chunks VALUES (?, ?)", c.hash[:], c.data)
	}
}

// ErrLost is for content that is missing, or does not match its hash.
var ErrLost = errors.New("its saved copy is damaged or gone")

// Copy writes the bytes that a file's Content stands for.
func (v *Vault) Copy(to io.Writer, content string) error {
	for sum := range slices.Chunk([]byte(content), sha256.Size) {
		var stored []byte
		err := v.db.QueryRow("SELECT data FROM chunks WHERE hash = ?", sum).Scan(&stored)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrLost
		}
		if err != nil {
			return err
		}
		data, err := v.decoder.DecodeAll(stored, nil)
		if err != nil || sha256.Sum256(data) != hash(sum) {
			return ErrLost
		}
		if _, err := to.Write(data); err != nil {
			return err
		}
	}
	return nil
}
