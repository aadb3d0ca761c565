package process

import (
	"io"
	"os"
	"os/exec"
	"time"

	"batchscope/kafka/task"
)

// stream copies what processes write to a pipe.
type stream struct {
	reader, writer *os.File
	copied         chan struct{}
}

// streams replace the pipes of os/exec, whose Wait would not return until every descendant has closed them.
type streams []stream

// openStreams sets the command's standard output and error. They share a pipe if stderr is nil.
func openStreams(cmd *exec.Cmd, stdout, stderr io.Writer) (streams, error) {
	var all streams
	for _, to := range []io.Writer{stdout, stderr} {
		if to == nil {
			continue
		}
		reader, writer, err := os.Pipe()
		if err != nil {
			all.handedOver()
			all.finish()
			return nil, err
		}
		s := stream{reader: reader, writer: writer, copied: make(chan struct{})}
		task.Go(func() {
			defer close(s.copied)
			// A writer that fails must not make the processes wait.
			if _, err := io.Copy(to, reader); err != nil {
				_, _ = io.Copy(io.Discard, reader)
			}
		})
		all = append(all, s)
	}
	cmd.Stdout, cmd.Stderr = all[0].writer, all[len(all)-1].writer
	return all, nil
}

// handedOver closes this process's own copies of the ends that are written to.
func (all streams) handedOver() {
	for _, s := range all {
		io.Closer(s.writer).Close()
	}
}

// finish waits for the rest of the output. A process that cannot be found may hold a pipe open, so it waits briefly.
func (all streams) finish() {
	const patience = time.Second
	for _, s := range all {
		select {
		case <-s.copied:
		case <-time.After(patience):
		}
		io.Closer(s.reader).Close()
		<-s.copied
	}
}
