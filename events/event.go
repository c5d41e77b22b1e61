package events

import (
	"slices"
	"strings"
	"time"

	"sdj/gitcore"
)

// Status is where a task stands.
type Status string

// The states of a task.
const (
	Todo      Status = "todo"
	Doing     Status = "doing"
	Blocked   Status = "blocked"
	Done      Status = "done"
	Cancelled Status = "cancelled"
)

// Statuses lists every state, in the order in which reports show them.
func Statuses() []Status { return slices.Clone(statusByCode[:]) }

// Finished reports whether no work is left to do in this state.
func (s Status) Finished() bool { return s == Done || s == Cancelled }

// Type is the kind of an event.
type Type string

// The kinds of event. Only a repair writes EventVoid, in the place of an event
// that never was valid, so that later events keep their numbers.
const (
	EventClaim    Type = "claim"
	EventBlock    Type = "block"
	EventUnblock  Type = "unblock"
	EventComplete Type = "complete"
	EventRelease  Type = "release"
	EventCancel   Type = "cancel"
	EventReopen   Type = "reopen"
	EventNote     Type = "note"
	EventLink     Type = "link"
	EventEstimate Type = "estimate"
	EventVoid     Type = "void"
)

// Event is one immutable fact about a task. Tx.Append fills in V, ID, Time and
// Seq, and By if it is empty.
type Event struct {
	V    int       `json:"v"`
	ID   string    `json:"id"`
	Time time.Time `json:"ts"`
	Type Type      `json:"type"`
	Task string    `json:"task"`
	By   string    `json:"by"`
	Msg  string    `json:"msg"`
	// Seq is the event's place in the ledger, from 1. It is stored as the name
	// of the event's file, not in it.
	Seq int `json:"seq,omitempty"`

	Target      string   `json:"target,omitempty"`       // claim: the branch to land on
	Base        string   `json:"base,omitempty"`         // claim, unblock: the commit that the work starts from
	Run         string   `json:"run,omitempty"`          // claim, unblock: the runner's run; empty by hand
	Block       *Block   `json:"block,omitempty"`        // block
	MergeCommit string   `json:"merge_commit,omitempty"` // complete
	Reverted    string   `json:"reverted_by,omitempty"`  // reopen: the commit by which an undo took the landing back
	URL         string   `json:"url,omitempty"`          // link
	Estimate    Duration `json:"estimate,omitempty"`     // estimate
	Imported    bool     `json:"imported,omitempty"`     // complete, cancel: the state came with an import
}

// Block says why a task is blocked, and when it may resume by itself.
type Block struct {
	Reason   BlockReason `json:"reason"`
	Detail   string      `json:"detail"`
	ResumeAt *time.Time  `json:"resume_at"`
}

// BlockReason is the class of a block.
type BlockReason string

// The reasons for a block.
const (
	BlockAgentFailed      BlockReason = "agent_failed"
	BlockAgentBlocked     BlockReason = "agent_blocked"
	BlockNoChanges        BlockReason = "no_changes"
	BlockTimeout          BlockReason = "timeout"
	BlockRateLimit        BlockReason = "rate_limit"
	BlockSessionLimit     BlockReason = "session_limit"
	BlockQuota            BlockReason = "quota"
	BlockOverloaded       BlockReason = "overloaded"
	BlockAuth             BlockReason = "auth"
	BlockGitState         BlockReason = "git_state"
	BlockProtectedPath    BlockReason = "protected_path"
	BlockOutOfScope       BlockReason = "out_of_scope"
	BlockSecret           BlockReason = "secret"
	BlockSetupFailed      BlockReason = "setup_failed"
	BlockVerifyFailed     BlockReason = "verify_failed"
	BlockHookFailed       BlockReason = "hook_failed"
	BlockReviewRejected   BlockReason = "review_rejected"
	BlockConflict         BlockReason = "conflict"
	BlockDirtyTarget      BlockReason = "dirty_target"
	BlockAwaitingApproval BlockReason = "awaiting_approval"
	BlockBudget           BlockReason = "budget"
	BlockManual           BlockReason = "manual"
)

var blockReasons = []BlockReason{
	BlockAgentFailed, BlockAgentBlocked, BlockNoChanges, BlockTimeout, BlockRateLimit, BlockSessionLimit, BlockQuota,
	BlockOverloaded, BlockAuth, BlockGitState, BlockProtectedPath, BlockOutOfScope, BlockSecret, BlockSetupFailed,
	BlockVerifyFailed, BlockHookFailed, BlockReviewRejected, BlockConflict, BlockDirtyTarget, BlockAwaitingApproval,
	BlockBudget, BlockManual,
}

// maxDetailBytes bounds what every command loads for a blocked task. A longer
// detail is cut rather than refused, since a block must always be recorded.
const maxDetailBytes = 32 << 10

// tidy returns the event with all its text passed through clean.
func (e Event) tidy(clean func(string) string) Event {
	for _, text := range []*string{&e.By, &e.Msg, &e.Target, &e.Base, &e.Run, &e.MergeCommit, &e.URL} {
		*text = clean(*text)
	}
	if e.Block != nil {
		block := *e.Block
		block.Detail = clean(block.Detail)
		if len(block.Detail) > maxDetailBytes {
			block.Detail = strings.ToValidUTF8(block.Detail[:maxDetailBytes], "") + "…"
		}
		e.Block = &block
	}
	return e
}

// check validates an event by itself, without the state that it meets.
func (e Event) check() error {
	_, known := transitionFor(e)
	switch {
	case !known:
		return gitcore.Invalid("unknown event type %.40q", e.Type)
	case e.V != formatVersion || e.ID == "" || e.Time.IsZero() || e.By == "":
		return gitcore.Invalid("an event needs v (%d), id, ts and by", formatVersion)
	case len(e.Msg) > maxTextBytes:
		return gitcore.Invalid("the text is larger than 1 MiB; commit it as a file and name that file instead")
	}
	for _, word := range []string{e.By, e.Target, e.Base, e.Run, e.MergeCommit, e.URL} {
		if len(word) > maxWordBytes || strings.ContainsAny(word, "\x00\r\n") {
			return gitcore.Invalid("%.40q is not one line of at most %d bytes; shorten it", word, maxWordBytes)
		}
	}
	return e.checkPayload()
}

func (e Event) checkPayload() error {
	blank := strings.TrimSpace(e.Msg) == ""
	switch {
	case e.Type == EventBlock && (e.Block == nil || !slices.Contains(blockReasons, e.Block.Reason)):
		return gitcore.Invalid("a block needs a known reason, such as %s", BlockManual)
	case e.Type == EventReopen && blank:
		return gitcore.Invalid("STA-002: reopening needs a reason; add --reason TEXT")
	case e.Type == EventNote && blank:
		return gitcore.Invalid("the note is empty; give its text")
	case e.Type == EventLink && e.URL == "":
		return gitcore.Invalid("the link is empty; give its URL")
	case e.Type == EventEstimate:
		return checkEstimate(e.Estimate)
	}
	return nil
}
