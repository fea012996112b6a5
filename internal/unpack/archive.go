package unpack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mholt/archives"
)

const (
	// MaxUnpacked is how much an archive may hold, with all that is packed inside it.
	MaxUnpacked = 4 << 30
	// leastSize is what an empty member counts for, which bounds their number.
	leastSize = 4 << 10
)

var errTooLarge = fmt.Errorf("the archive unpacks to more than %d GiB: unpack it yourself, and name the directory", MaxUnpacked>>30)

func (u *Unpacker) fits(size int64) bool {
	u.unpacked += min(size, MaxUnpacked+1)
	return u.unpacked <= MaxUnpacked
}

// readArchive unpacks all members before it reads one, so that they are read in the order of a directory.
// They lie in one temporary file: no name from an archive reaches the file system.
func (u *Unpacker) readArchive(ctx context.Context, name string, format archives.Extraction, data io.Reader, depth int) error {
	file, err := os.CreateTemp("", "gocrash")
	if err != nil {
		return fmt.Errorf("there is no place to unpack it: %w", err)
	}
	_ = os.Remove(file.Name()) // Windows allows that only once it is closed
	defer os.Remove(file.Name())
	defer file.Close()

	a := archive{Unpacker: u, name: name, format: format, store: file, members: map[string][]io.Reader{}}
	err = a.extract(ctx, data)
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case err != nil:
		u.Trouble(name, damaged(format, err))
	case a.files == 0:
		return errors.New("there is no file in this archive")
	}
	names := slices.Sorted(maps.Keys(a.members))
	if u.Order != nil {
		names = u.Order(names)
	}
	for _, member := range names {
		for _, data := range a.members[member] {
			if ctx.Err() == nil && u.unpacked <= MaxUnpacked {
				u.read(ctx, member, Stoppable(ctx, data), depth)
			}
		}
	}
	return nil
}

// An archive is being unpacked.
type archive struct {
	*Unpacker
	name   string
	format archives.Extraction

	store   *os.File
	size    int64
	files   int
	members map[string][]io.Reader // a name may come twice
}

func (a *archive) extract(ctx context.Context, data io.Reader) error {
	switch a.format.(type) {
	case archives.Zip, archives.SevenZip:
		// These list their members at their end, so their size is known before any is unpacked.
		whole, err := a.keep(ctx, data)
		if err == nil {
			err = a.format.Extract(ctx, whole, a.count)
		}
		if err != nil {
			return err
		}
		_, _ = whole.Seek(0, io.SeekStart)
		return a.format.Extract(ctx, whole, a.add)
	}
	err := a.format.Extract(ctx, data, func(ctx context.Context, member archives.FileInfo) error {
		if err := a.count(ctx, member); err != nil {
			return err
		}
		return a.add(ctx, member)
	})
	if err != nil {
		return err
	}
	// What follows the last member is padding, or else it may hide a dump. A checksum comes last, too.
	rest, err := a.keep(ctx, data)
	a.members[a.name] = []io.Reader{rest}
	return err
}

func (a *archive) count(_ context.Context, member archives.FileInfo) error {
	if !a.fits(max(member.Size(), leastSize)) {
		return errTooLarge
	}
	return nil
}

func (a *archive) add(ctx context.Context, member archives.FileInfo) error {
	// macOS keeps a file's attributes in a member of its own.
	if !member.Mode().IsRegular() || member.LinkTarget != "" || strings.HasPrefix(path.Base(member.NameInArchive), "._") {
		return nil
	}
	a.files++
	name := a.name + path.Clean("/"+strings.ReplaceAll(member.NameInArchive, `\`, "/"))
	data, err := member.Open()
	if err == nil {
		defer data.Close()
		a.unpacked -= member.Size() // it was counted by its header, and now counts by its bytes
		var kept io.Reader
		kept, err = a.keep(ctx, data)
		a.members[name] = append(a.members[name], kept)
	}
	if errors.Is(err, errTooLarge) {
		return err
	}
	if err != nil {
		a.Trouble(name, damaged(a.format, err))
	}
	return nil
}

// keep stores data as far as it can be read.
func (a *archive) keep(ctx context.Context, data io.Reader) (*io.SectionReader, error) {
	n, err := io.Copy(a.store, a.limited(ctx, data))
	a.size += n
	return io.NewSectionReader(a.store, a.size-n, n), err
}

// limited returns a reader that counts what it unpacks.
func (u *Unpacker) limited(ctx context.Context, data io.Reader) io.Reader {
	return Stoppable(ctx, ReaderFunc(func(p []byte) (int, error) {
		n, err := data.Read(p)
		if !u.fits(int64(n)) {
			return 0, errTooLarge
		}
		return n, err
	}))
}

// Stoppable returns a reader that fails once ctx has ended. Its source must not block.
func Stoppable(ctx context.Context, source io.Reader) io.Reader {
	return ReaderFunc(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		return source.Read(p)
	})
}
