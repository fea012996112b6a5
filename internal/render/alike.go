package render

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/parser"
)

// Differences returns, for each group, the frames that tell it from the others with its place, state
// and creator. A group that looks like no other has none.
func Differences(stacks []hang.Stack) [][]parser.Frame {
	type look struct {
		place          parser.Frame
		state, creator string
	}
	alike, paths := map[look][]int{}, make([][]parser.Frame, len(stacks))
	for i, s := range stacks {
		key := look{s.Place, s.State, s.Creator.Function}
		alike[key], paths[i] = append(alike[key], i), append(slices.Clip(s.Frames), s.Creator)
	}

	differences := make([][]parser.Frame, len(stacks))
	// part follows groups that agree up to a depth, and notes each frame at which they go different ways.
	var part func(groups []int, depth int)
	part = func(groups []int, depth int) {
		ways := map[parser.Frame][]int{}
		for _, i := range groups {
			if depth < len(paths[i]) {
				ways[paths[i][depth]] = append(ways[paths[i][depth]], i)
			}
		}
		for frame, taken := range ways {
			if len(taken) < len(groups) && frame != (parser.Frame{}) {
				for _, i := range taken {
					differences[i] = append(differences[i], frame)
				}
			}
			if len(taken) > 1 {
				part(taken, depth+1)
			}
		}
	}
	for _, groups := range alike {
		part(groups, 0)
	}
	return differences
}
