package sentry

import (
	"encoding/json"
	"fmt"
	"time"
)

// ContentType is an envelope's.
const ContentType = "application/x-sentry-envelope"

// Envelope returns the body of the request that sends an event, which has one exception. It trims the event to the size limit.
func Envelope(e *Event, sentAt time.Time) ([]byte, error) {
	payload, err := json.Marshal(e)
	for err == nil && len(payload) > MaxEvent && e.trim() {
		payload, err = json.Marshal(e)
	}
	if err != nil {
		return nil, err
	}
	header, err := json.Marshal(struct {
		ID     string    `json:"event_id"`
		SentAt time.Time `json:"sent_at"`
		SDK    SDK       `json:"sdk"`
	}{e.ID, sentAt.UTC(), e.SDK})
	return fmt.Appendf(header, "\n{\"type\":\"event\",\"length\":%d}\n%s\n", len(payload), payload), err
}
