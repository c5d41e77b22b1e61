// Package events is the ledger: task definitions, the events that move them
// through their states, and the plans and results of their runs, all kept as
// files on one Git ref.
//
// A State is the fold of those files. Ledger.View reads the newest one, and
// Ledger.Update changes it in a single commit.
package events
