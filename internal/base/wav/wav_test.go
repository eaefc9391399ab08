package wav

import (
	"bytes"
	"reflect"
	"testing"
	"time"
)

func TestTheHeaderIsTheCanonicalOne(t *testing.T) {
	want := "RIFF\x28\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x04\x00\x00\x00abcd"
	if got := (Clip{1, 16000, []byte("abcd")}).Bytes(); string(got) != want {
		t.Errorf("got %q", got)
	}
	if clip, err := Parse(Silence(16000, 1500*time.Millisecond)); err != nil || clip.Duration() != 1500*time.Millisecond {
		t.Errorf("got %v, %v", clip.Duration(), err)
	}
}

func FuzzParse(f *testing.F) {
	file := Silence(8000, time.Millisecond)
	f.Add(file)
	f.Add(file[:43])
	f.Add(append(file[:12:12], "LIST\xff\xff\xff\xff"...))
	f.Fuzz(func(t *testing.T, file []byte) {
		clip, err := Parse(file)
		if err != nil {
			return
		}
		again, err := Parse(clip.Bytes())
		if err != nil || !reflect.DeepEqual(again, clip) || !bytes.Contains(file, clip.Samples) || clip.Duration() < 0 {
			t.Errorf("%+v became %+v, %v", clip, again, err)
		}
	})
}
