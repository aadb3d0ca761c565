package terminal

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"sync"
	"unicode/utf8"
)

// LargestPaste is the most bytes that one paste may hold.
const LargestPaste = 16 << 20

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// Input is the keyboard as Bubble Tea is to read it. Bubble Tea reads 256 bytes at a time, and goes through all of an
// unfinished paste or word again after each read. So Input keeps a paste's text itself, and passes on a paste of one
// letter that stands for it. Its reads never fill the buffer, and never end inside a character or a key's sequence.
type Input struct {
	*os.File
	closed func()
	// held is the end of the last read, which the next will complete.
	held []byte
	// paste is nil outside a paste.
	paste *Paste

	mu     sync.Mutex
	pastes map[rune]Paste
	count  int
}

// Paste is pasted text. Text is nil if Size is past LargestPaste.
type Paste struct {
	Text []byte
	Size int
}

// NewInput makes an Input. closed is called when the terminal has gone, which does not always come with a signal.
func NewInput(file *os.File, closed func()) *Input {
	return &Input{File: file, closed: closed, pastes: map[rune]Paste{}}
}

// Take gives the paste that a letter stands for.
func (in *Input) Take(letter rune) (Paste, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	paste, found := in.pastes[letter]
	delete(in.pastes, letter)
	return paste, found
}

// Read reads the file once, since its caller waits for the file and not for Input. It may return 0 and no error.
func (in *Input) Read(buffer []byte) (int, error) {
	// This leaves room for what is held, and for the letters.
	const room = 64
	part := buffer[:len(buffer)-room]
	n, err := in.File.Read(part)
	if err != nil {
		in.closed()
		return 0, io.EOF
	}
	return copy(buffer, in.filter(part[:n], n == len(part))), nil
}

// filter is told whether more input is probably waiting.
func (in *Input) filter(data []byte, more bool) (keys []byte) {
	data, in.held = append(in.held, data...), nil
	for {
		marker := pasteStart
		if in.paste != nil {
			marker = pasteEnd
		}
		before, after, found := bytes.Cut(data, []byte(marker))
		if !found {
			whole := len(data) - unfinished(data, more || in.paste != nil)
			before, in.held = data[:whole], data[whole:]
		}
		if in.paste != nil {
			in.paste.add(before)
		} else {
			keys = append(keys, before...)
		}
		switch {
		case !found:
			return keys
		case in.paste == nil:
			in.paste = &Paste{}
		default:
			keys = append(keys, pasteStart+string(in.keepPaste())+pasteEnd...)
		}
		data = after
	}
}

func (p *Paste) add(text []byte) {
	p.Size += len(text)
	if p.Size > LargestPaste {
		p.Text = nil
	} else {
		p.Text = append(p.Text, text...)
	}
}

func (in *Input) keepPaste() rune {
	in.mu.Lock()
	defer in.mu.Unlock()
	letter := 'a' + rune(in.count%26)
	in.pastes[letter], in.paste, in.count = *in.paste, nil, in.count+1
	return letter
}

// No sequence that a terminal sends is longer.
const longestSequence = 24

var openSequence = regexp.MustCompile(`\x1b(O|\[[0-9;<]*)?$`)

// unfinished counts the bytes at the end that begin a character or a key's sequence.
func unfinished(data []byte, more bool) int {
	tail := data[max(0, len(data)-longestSequence):]
	// The first one or two bytes of a sequence are also whole keys: esc, alt+O and alt+[.
	if open := len(openSequence.Find(tail)); open > 2 || open > 0 && more {
		return open
	}
	for size := 1; size < utf8.UTFMax && size <= len(tail); size++ {
		if last := tail[len(tail)-size:]; utf8.RuneStart(last[0]) && !utf8.FullRune(last) {
			return size
		}
	}
	return 0
}
