package events

// Spend sums up what agent runs consumed.
type Spend struct {
	Usage
	Runs int `json:"runs"`
	// Uncounted is the runs whose cost is unknown. CostUSD covers the others, and is nil if there are none.
	Uncounted int `json:"uncounted_runs"`
}

// Add counts a result, if an agent ran for it.
func (s *Spend) Add(r Result) {
	if r.Transcript == "" {
		return
	}
	s.Runs++
	s.InputTokens += r.Usage.InputTokens
	s.OutputTokens += r.Usage.OutputTokens
	s.CachedTokens += r.Usage.CachedTokens
	if r.Usage.CostUSD == nil {
		s.Uncounted++
		return
	}
	s.CostUSD = new(s.KnownUSD() + *r.Usage.CostUSD)
}

// KnownUSD is the part of the cost that was reported.
func (s Spend) KnownUSD() float64 {
	if s.CostUSD == nil {
		return 0
	}
	return *s.CostUSD
}

// Bill is a Spend, split up three ways.
type Bill struct {
	Total    Spend            `json:"total"`
	ByTask   map[string]Spend `json:"by_task,omitempty"`
	ByMember map[string]Spend `json:"by_member,omitempty"`
	ByRun    map[string]Spend `json:"by_run,omitempty"`
}

// Add counts results.
func (b *Bill) Add(results ...Result) {
	for _, r := range results {
		b.Total.Add(r)
		addTo(&b.ByTask, r.Task, r)
		addTo(&b.ByMember, r.Member, r)
		addTo(&b.ByRun, r.Run, r)
	}
}

func addTo(spends *map[string]Spend, key string, r Result) {
	spend := (*spends)[key]
	if spend.Add(r); spend.Runs == 0 {
		return
	}
	if *spends == nil {
		*spends = map[string]Spend{}
	}
	(*spends)[key] = spend
}
