package cluster

import "sync"

// pendingReplies holds what is to be done with the replies of one connection, in the order of their requests.
// A correlation id alone cannot tell, since a client may give the same id to several requests.
type pendingReplies struct {
	mu    sync.Mutex
	queue []pendingReply
}

type pendingReply struct {
	correlation int32
	// edit is nil if the reply goes to the client as it is.
	edit replyEdit
}

func (p *pendingReplies) add(correlation int32, edit replyEdit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = append(p.queue, pendingReply{correlation, edit})
}

// take returns the edit for the next reply. It passes over the requests that kfake has left unanswered.
func (p *pendingReplies) take(correlation int32) replyEdit {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) > 0 {
		oldest := p.queue[0]
		p.queue[0], p.queue = pendingReply{}, p.queue[1:]
		if oldest.correlation == correlation {
			return oldest.edit
		}
	}
	return nil
}
