package agent

import (
	"time"

	"sdj/cmd/internal/config"
)

// Limit is a failure that lies with the provider and not with the task (RET-001).
type Limit struct {
	Class    config.LimitClass
	Signal   string    // what the CLI said
	ResumeAt time.Time // the provider's reset time or retry-after; zero if it gave none
}
