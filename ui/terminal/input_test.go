package terminal

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestKeysAndPastesSurviveAnyCutIntoReads(t *testing.T) {
	pieces := []string{"a", " ", "\r", "я", "😀", "\x1b[A", "\x1bOP", "\x1b[<64;5;5M"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(all []string) string { return strings.Join(all, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, pasted, after := text.Draw(t, "before"), text.Draw(t, "pasted"), text.Draw(t, "after")
		in, keys := NewInput(nil, nil), ""
		for rest := before + pasteStart + pasted + pasteEnd + after; rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			read := in.filter([]byte(rest[:size]), size < len(rest))
			if !utf8.Valid(read) || openSequence.Match(read) {
				t.Fatalf("a read ends inside a key: %q", read)
			}
			keys, rest = keys+string(read), rest[size:]
		}
		if paste, _ := in.Take('a'); keys != before+pasteStart+"a"+pasteEnd+after || string(paste.Text) != pasted {
			t.Fatalf("the keys are %q, and the paste is %q", keys, paste.Text)
		}
	})
}

func TestAPastePastTheLimitIsCountedAndNotKept(t *testing.T) {
	in := NewInput(nil, nil)
	in.filter([]byte(pasteStart), true)
	for range 17 {
		in.filter(bytes.Repeat([]byte("x"), 1<<20), true)
	}
	keys := in.filter([]byte(pasteEnd+"\x1b"), false)
	if paste, _ := in.Take('a'); paste.Text != nil || paste.Size != 17<<20 || !bytes.HasSuffix(keys, []byte("~\x1b")) {
		t.Errorf("it kept %d of %d bytes, and passed on %q", len(paste.Text), paste.Size, keys)
	}
}
