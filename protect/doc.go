// Package protect decides what an agent may not change or leak: protected
// paths, a task's scope, the shared Git configuration and hooks, and secrets.
package protect
