package connfile

import (
	"errors"

	"batchscope/kafka/config/settings"
)

// leaveIdentity keeps batchscope from posing as the application whose file it reads. The same transactional.id
// would fence its producer, the same group.id would take its partitions and move its offsets, and the same
// client.id would use up its quota.
func (r *reader) leaveIdentity(chosen client) {
	if r.framework != plain || chosen.has(settings.TransactionalID) {
		delete(chosen, settings.ClientID)
	}
	delete(chosen, settings.GroupID)
	// Only a file that was written for batchscope says when its consumers commit, and where they write.
	if !chosen.has(settings.Commit) {
		delete(chosen, settings.OutputTopic)
	}
	id := chosen[settings.TransactionalID]
	if !id.isSet() {
		return
	}
	// The file's id stays in front, since ACLs on transactional ids usually go by prefix.
	own := settings.UniqueID()
	if _, conflicts := errors.AsType[ConflictError](id.Err); id.Err == nil || conflicts {
		own = id.normalized() + "-" + own
	}
	id.Value, id.Err = own, nil
	chosen[settings.TransactionalID] = id
	r.note(id.Entry, "batchscope uses the id "+own+", so that it does not fence the application's producer")
}
