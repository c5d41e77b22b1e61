package testrepo

import (
	"net"
	"os/exec"
	"sync"
	"syscall"
)

// A Daemon serves the repositories below a directory on loopback, for fetch and
// push. It owns the port and starts `git daemon` for each connection, so no other
// process can take the port, not even while the server is down.
type Daemon struct {
	base     string
	env      []string
	listener *net.TCPListener
	serving  sync.WaitGroup

	mu      sync.Mutex
	down    bool
	dropped int
	groups  map[int]bool // the process group of each open connection
}

// Serve starts a Daemon whose git runs in env. Close it when done.
func Serve(base string, env []string) (*Daemon, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	d := &Daemon{base: base, env: env, listener: listener, groups: map[int]bool{}}
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			d.serve(conn)
		}
	}()
	return d, nil
}

// URL is the address of a repository, given by its path below the directory.
func (d *Daemon) URL(name string) string { return "git://" + d.listener.Addr().String() + "/" + name }

func (d *Daemon) serve(conn *net.TCPConn) {
	defer conn.Close()
	d.mu.Lock()
	defer d.mu.Unlock()
	socket, err := conn.File()
	if err != nil {
		return
	}
	defer socket.Close()
	cmd := exec.Command("git", "daemon", "--inetd", "--log-destination=none", "--export-all", "--enable=receive-pack", "--base-path="+d.base)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = d.base, d.env, socket, socket
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if d.down || cmd.Start() != nil {
		d.dropped++
		return
	}
	d.groups[cmd.Process.Pid] = true
	d.serving.Go(func() {
		_ = cmd.Wait() // the client sees any failure
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.groups, cmd.Process.Pid)
	})
}

// Stop terminates the transfers under way, and hangs up on every client until Start.
func (d *Daemon) Stop() {
	d.mu.Lock()
	d.down = true
	for group := range d.groups {
		_ = syscall.Kill(-group, syscall.SIGTERM) // it may have just ended
	}
	d.mu.Unlock()
	d.serving.Wait()
}

// Start serves again after Stop, at the same address.
func (d *Daemon) Start() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.down = false
}

// Dropped counts the connections that were not served.
func (d *Daemon) Dropped() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.dropped
}

// Close stops the server and gives up its port.
func (d *Daemon) Close() {
	d.listener.Close()
	d.Stop()
}
