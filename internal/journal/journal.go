// Package journal stores finished tasks in an append-only file, and defines the
// encoding in which they also travel through Redis.
//
// A journal is a header line followed by frames: a length, a CRC-32C and a
// payload, which is a sweep's ID and some of its records. A frame counts whole or
// not at all, so a crash or a full disk loses nothing that was written before it.
package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"strconv"
	"time"

	"github.com/kernsweep/kernsweep/tasks"
)

// Version is the version of the journal's format.
const Version = 1

const (
	magic       = "kernsweep journal "
	frameHeader = 8
	windowSize  = 4096
	// syncInterval bounds the computing that a power cut can undo.
	syncInterval = time.Second
)

var header = magic + strconv.Itoa(Version) + "\n"

// ErrFormat marks a file that is not a journal of this version.
var ErrFormat = errors.New("not a journal that this kernsweep can read")

// Frame is what one Append wrote.
type Frame struct {
	Sweep   string
	Records []Record
}

// Journal is an open journal, for one goroutine at a time.
type Journal struct {
	file *os.File
	// end follows the last sound frame. It is 0 until the header is whole.
	end int64
	// trimmed says that nothing lies beyond end.
	trimmed  bool
	lastSync time.Time
	unsynced bool

	window      []byte
	windowStart int64
}

// Open takes over a file, which may be empty, and shows each sound frame to
// visit. A frame's bytes are valid only during the call. Open changes nothing.
func Open(file *os.File, visit func(Frame) error) (*Journal, error) {
	j := &Journal{file: file, lastSync: time.Now()}
	if err := j.load(visit); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file.Name(), err), file.Close())
	}
	return j, nil
}

func (j *Journal) load(visit func(Frame) error) error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	start := make([]byte, min(info.Size(), 2*int64(len(header))))
	if _, err := j.file.ReadAt(start, 0); err != nil {
		return err
	}
	if !bytes.HasPrefix(start, []byte(header)) {
		return checkTornHeader(start)
	}
	j.end = int64(len(header))
	return j.scan(info.Size(), func(frame Frame, end int64) error {
		j.end = end
		return visit(frame)
	})
}

// checkTornHeader accepts only what a crash can leave of the header.
func checkTornHeader(start []byte) error {
	if bytes.HasPrefix([]byte(header), bytes.TrimRight(start, "\x00")) {
		return nil
	}
	var version int
	if _, err := fmt.Sscanf(string(start), magic+"%d\n", &version); err == nil && version > Version {
		return fmt.Errorf("%w: it has version %d, newer than %d; upgrade kernsweep, or choose another folder with --out", ErrFormat, version, Version)
	}
	return fmt.Errorf("%w; move it away, or choose another folder with --out", ErrFormat)
}

// scan passes over damaged frames, and stops where a length makes no sense.
func (j *Journal) scan(size int64, visit func(frame Frame, end int64) error) error {
	at := int64(len(header))
	reader := bufio.NewReaderSize(io.NewSectionReader(j.file, at, size-at), 1<<16)
	var head [frameHeader]byte
	var buffer []byte
	for at+frameHeader <= size {
		if _, err := io.ReadFull(reader, head[:]); err != nil {
			return err
		}
		at += frameHeader
		length := int64(binary.LittleEndian.Uint32(head[:]))
		if length == 0 || at+length > size {
			break
		}
		if int64(len(buffer)) < length {
			buffer = make([]byte, length)
		}
		in := decoder{data: buffer[:length]}
		if _, err := io.ReadFull(reader, in.data); err != nil {
			return err
		}
		in.require(checksum(in.data) == binary.LittleEndian.Uint32(head[4:]))
		frame := Frame{Sweep: string(in.bytes()), Records: in.records(at)}
		at += length
		if in.finish() != nil {
			continue
		}
		if err := visit(frame, at); err != nil {
			return err
		}
	}
	return nil
}

func checksum(payload []byte) uint32 {
	return crc32.Checksum(payload, crc32.MakeTable(crc32.Castagnoli))
}

// Frames yields the frames written so far. A frame's bytes are valid until the next.
func (j *Journal) Frames() iter.Seq2[Frame, error] {
	stopped := errors.New("stopped")
	return func(yield func(Frame, error) bool) {
		err := j.scan(j.end, func(frame Frame, _ int64) error {
			if !yield(frame, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Frame{}, fmt.Errorf("%s: %w", j.file.Name(), err))
		}
	}
}

// Append writes a frame, and sets the Offset of its rows.
func (j *Journal) Append(frame Frame) error {
	var out []byte
	if j.end == 0 {
		out = append(out, header...)
	}
	head := len(out)
	out = appendText(append(out, make([]byte, frameHeader)...), frame.Sweep)
	out = appendRecords(out, frame.Records, func(row *Row, at int) { row.Offset = j.end + int64(at) })
	payload := out[head+frameHeader:]
	binary.LittleEndian.PutUint32(out[head:], uint32(len(payload)))
	binary.LittleEndian.PutUint32(out[head+4:], checksum(payload))

	if !j.trimmed {
		if err := j.file.Truncate(j.end); err != nil {
			return err
		}
	}
	_, err := j.file.WriteAt(out, j.end)
	if j.trimmed = err == nil; err != nil {
		return err
	}
	j.end += int64(len(out))
	j.unsynced = true
	if time.Since(j.lastSync) < syncInterval {
		return nil
	}
	j.lastSync, j.unsynced = time.Now(), false
	return j.file.Sync()
}

// Result reads the result at a row's Offset.
func (j *Journal) Result(offset int64) (tasks.Result, error) {
	prefix, err := j.read(offset, min(binary.MaxVarintLen32, j.end-offset))
	if err != nil {
		return tasks.Result{}, err
	}
	in := decoder{data: prefix}
	length := in.int()
	packed, err := j.read(offset+int64(in.at), int64(length))
	if err != nil {
		return tasks.Result{}, err
	}
	return Packed(packed).Unpack()
}

// read returns bytes of the file through a window, since neighbours are read next.
func (j *Journal) read(offset, length int64) ([]byte, error) {
	if length < 0 || offset+length > j.end {
		return nil, errMalformed
	}
	if offset < j.windowStart || offset+length > j.windowStart+int64(len(j.window)) {
		size := min(max(length, windowSize), j.end-offset)
		if int64(cap(j.window)) < size {
			j.window = make([]byte, size)
		}
		j.window, j.windowStart = j.window[:size], offset
		if _, err := j.file.ReadAt(j.window, offset); err != nil {
			j.window = nil
			return nil, err
		}
	}
	return j.window[offset-j.windowStart:][:length], nil
}

// Close makes the journal durable, and closes its file.
func (j *Journal) Close() error {
	if j.unsynced {
		return errors.Join(j.file.Sync(), j.file.Close())
	}
	return j.file.Close()
}
