package events

import (
	"slices"
	"strings"
	"time"

	"sdj/gitcore"
)

// Mode says whether a task changes files or only judges them.
type Mode string

// The modes of a task.
const (
	ModeEdit   Mode = "edit"
	ModeReview Mode = "review"
)

// Proficiency is the skill that a task asks for, or that a member has.
type Proficiency string

// The proficiencies, in rising order.
const (
	Low    Proficiency = "low"
	Normal Proficiency = "normal"
	High   Proficiency = "high"
	Expert Proficiency = "expert"
)

// Rank orders proficiencies from 0 upwards. It is -1 for an unknown one.
func (p Proficiency) Rank() int {
	return slices.Index([]Proficiency{Low, Normal, High, Expert}, p)
}

// What a task gets when it does not say.
const (
	DefaultPriority = 2
	DefaultEstimate = Duration(30 * time.Minute)
)

// Task is a task's definition. An empty Estimate, Mode or Proficiency takes its
// default when the task is written. Priority 0 is the most urgent rather than
// "unset", so start from NewTask.
type Task struct {
	ID           string      `json:"id"`
	Title        string      `json:"title"`
	Body         string      `json:"body,omitempty"`
	Needs        []string    `json:"needs,omitempty"`
	Paths        []string    `json:"paths,omitempty"`
	Priority     int         `json:"priority"`
	Estimate     Duration    `json:"estimate"`
	Mode         Mode        `json:"mode"`
	Capabilities []string    `json:"capabilities,omitempty"`
	Proficiency  Proficiency `json:"proficiency"`
	Review       bool        `json:"review,omitempty"`
	Approve      bool        `json:"approve,omitempty"`
	Human        bool        `json:"human,omitempty"`
	Milestone    bool        `json:"milestone,omitempty"`
}

// NewTask returns a task with every default filled in.
func NewTask(title string) Task {
	return Task{Title: title, Priority: DefaultPriority, Estimate: DefaultEstimate, Mode: ModeEdit, Proficiency: Normal}
}

// Draft is a task to import, with the state to record for it: Todo (or empty),
// Done or Cancelled.
type Draft struct {
	Task
	State Status
}

// taskFile is what tasks/ holds for one task.
type taskFile struct {
	Task
	// Ordinal is the task's place in creation order, and UID tells it from a
	// task that another clone gave the same id.
	Ordinal int    `json:"ordinal"`
	UID     string `json:"uid"`
	// AfterEvent is the last event written before this version. Estimate events
	// up to that one no longer count.
	AfterEvent int `json:"after_event,omitempty"`
}

// Duration is a time.Duration that reads and writes as text such as "1h30m".
type Duration time.Duration

// ParseDuration reads an estimate.
func ParseDuration(text string) (Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil {
		return 0, gitcore.Invalid("%q is not a duration; give a number and a unit (s, m or h), such as 45m or 1h30m", text)
	}
	return Duration(d), checkEstimate(Duration(d))
}

func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

func (d Duration) seconds() uint32 { return uint32(time.Duration(d) / time.Second) }
