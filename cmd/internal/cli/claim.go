package cli

import (
	"sdj/events"
)

type claimCmd struct{ Move }

func (*claimCmd) Help() string {
	return `Moves a task whose needs are done from todo to doing. The claim records its target: the configured one, or else the branch that is checked out.

Example:

	git sdj claim api`
}

func (c *claimCmd) Run(app *App) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) {
		claim := c.event(events.EventClaim)
		target, tip, err := app.Target()
		if err != nil {
			return claim, err
		}
		claim.Target, claim.Base = target, string(tip)
		return tx.Append(claim)
	})
}
