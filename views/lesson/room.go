package lesson

import (
	"errors"
	"fmt"

	"batchscope/demo/lessons"
	"batchscope/demo/room"
	"batchscope/kafka"
	"batchscope/themes"
	"batchscope/views"
)

var roomStates = map[lessons.Phase]room.State{
	lessons.Preparing: room.Predicting, lessons.Predicting: room.Predicting, lessons.Acting: room.Acting, lessons.Watching: room.Acting,
	lessons.Explained: room.Explained, lessons.Missed: room.Missed, lessons.Failed: room.Failed,
}

func (s *Controller) tellRoom() {
	switch p := s.current; {
	case s.Room == nil:
	case p == nil:
		s.Room.Tell(room.Place{}, room.Idle, 0)
	default:
		choice := 0
		if p.status.Phase > lessons.Predicting && p.status.Phase != lessons.Failed {
			choice = p.status.Answer + 1
		}
		s.Room.Tell(room.Place{Lesson: p.lesson.Name, Step: p.status.Step + 1}, roomStates[p.status.Phase], choice)
	}
}

// WatchRoom tells the student what is sent, and whenever the room is lost or found again.
func (s *Controller) WatchRoom() views.Effect {
	if s.Room == nil {
		return nil
	}
	reachable := true
	return views.All{
		views.Notice{Level: views.Result, Text: s.roomNote()},
		views.React(s.env.Life, s.Room.Feed, func(err error) views.Effect {
			if errors.Is(err, room.ErrNotYet) || reachable == (err == nil) {
				return nil
			}
			reachable = err == nil
			if reachable {
				return views.Notice{Level: views.Success, Text: s.words(roomBack)}
			}
			if kafka.IsUnknownTopic(err) {
				return views.Notice{Text: fmt.Sprintf(s.words(noRoomThere), s.Room.Address)}
			}
			return views.Notice{Text: fmt.Sprintf(s.words(roomAway), s.Room.Address)}
		}),
	}
}

func (s *Controller) roomNote() string {
	return fmt.Sprintf(s.words(inRoom), s.Room.Name, room.Topic, s.Room.Address)
}

// RoomBadge says on every screen that progress is being sent, or that it cannot be. Its text is "" outside a room.
func (s *Controller) RoomBadge() themes.Span {
	switch {
	case s.Room == nil:
		return themes.Span{}
	case s.Room.Err() == nil || errors.Is(s.Room.Err(), room.ErrNotYet):
		return themes.Good.Of(s.words(badgeRoom))
	}
	return themes.Warn.Of(s.words(badgeNoRoom))
}
