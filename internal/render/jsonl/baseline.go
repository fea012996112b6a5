package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// AddBugIDs adds to ids the bugs in what [Format] wrote. An empty text is a run that found none.
func AddBugIDs(ids map[string]bool, text io.Reader) error {
	decoder := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(text))
	for n := 1; ; n++ {
		var dump map[string]json.RawMessage
		err := decoder.Decode(&dump)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var id string
		if err == nil && dump[KeyUpdate] == nil && json.Unmarshal(dump[schema.BugID], &id) != nil {
			err = errors.New("it has no " + schema.BugID)
		}
		if err != nil {
			return fmt.Errorf("entry %d is not what --format json writes: %w", n, err)
		}
		ids[id] = true
	}
}
