package delivery

import "time"

// zombie freezes the service in the middle of its work, as a long pause for garbage collection would, and lets a second
// instance take over. Then the first one wakes up, and the requests that it had sent arrive.
func (r *run) zombie() {
	if !r.reference.joinsGroup && !r.reference.transactional {
		r.notApplicable("The service has no group and no transactional id, so no other instance can take over from it.")
	}
	r.start()
	zombie := r.service
	freeze := func() {
		if !zombie.holdsAll && !zombie.hasEnded() && r.signal("SIGSTOP", zombie.process.Freeze) {
			zombie.holdsAll = true
		}
	}
	r.on.output = func(*output) { freeze() }
	// Offsets that have reached a transaction would make the second instance wait for its end.
	r.on.offering = freeze
	if r.reference.expected.includesTopics() {
		r.feed()
		r.step("waiting for the first output")
		r.awaitWork(func() bool { return zombie.holdsAll })
	} else if r.freezeAtWork(zombie) {
		freeze()
	}
	r.on = hooks{}
	if r.halted != nil || !zombie.holdsAll {
		return
	}
	r.supervised = false
	r.check("take the frozen instance out of its group", zombie.roster.Evict(r.ctx, r.site.Cluster))
	tookOver := r.takeOver()
	if r.halted != nil {
		return
	}

	r.step("waking the first instance")
	zombie.holdsAll = false
	zombie.gate.Open()
	r.signal("SIGCONT", zombie.process.Thaw)
	if second := r.service; !tookOver {
		// It may have needed a port or a lock that the first one has.
		r.provoked("The service was frozen until its group had dropped it, and then woke up. A second instance could " +
			"not work beside it.")
		r.kill(second)
		r.release(second)
		second.dismissed, r.service, r.exits, r.idleExits = true, zombie, 0, 0
		r.supervised = true
		r.awaitZombie(zombie)
		return
	}
	r.provoked("The service was frozen in the middle of its work, and woke up after a second instance had taken over.")
	r.awaitZombie(zombie)
	r.kill(zombie)
	zombie.dismissed = true
	r.await(drainsWithin, zombie.drained)
	r.release(zombie)
	r.supervised = true
}

// takeOver runs a second instance until it has done the work, and reports whether that instance is running and fetches.
func (r *run) takeOver() bool {
	r.step("running a second instance")
	r.launch()
	second := r.service
	startsWithin := 2*r.reference.startup + 10*time.Second
	r.await(startsWithin, func() bool { return second.hasEnded() || second.isReady() })
	r.work.advance()
	r.await(forever, func() bool {
		return second.hasEnded() || r.isComplete() || r.work.stalled() > r.reference.quiet()
	})
	// A service may exit when it has nothing more to do.
	return second.isReady() && (!second.hasEnded() || r.isComplete())
}

// awaitZombie gives a woken instance the time to finish what it was doing.
func (r *run) awaitZombie(zombie *instance) {
	r.work.touch()
	r.await(r.reference.patience(), func() bool { return zombie.hasEnded() || r.work.idle() > r.reference.quiet() })
}
