package proto

import "slices"

// Taken returns the looks that have been taken.
func (s *Stopping) Taken() []*Look {
	if next := slices.IndexFunc(s.GetLooks(), func(l *Look) bool { return len(l.Standings) == 0 }); next >= 0 {
		return s.Looks[:next]
	}
	return s.GetLooks()
}

// Ended reports whether the suite has taken the look at which it ends.
func (s *Stopping) Ended() bool { return slices.ContainsFunc(s.GetLooks(), (*Look).GetFinal) }

// TasksOf returns the ids of the tasks that the looks add.
func TasksOf(looks []*Look) (ids []string) {
	for _, l := range looks {
		ids = append(ids, l.Tasks...)
	}
	return ids
}
