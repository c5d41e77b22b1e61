package shell

import (
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

func isTunnelHost(word string) bool {
	host := word[strings.LastIndexByte(word, '@')+1:]
	return argv.Set("serveo.net localhost.run ssh.localhost.run srv.us tuns.sh").Has(host) ||
		strings.HasSuffix(host, "pinggy.io") || strings.HasSuffix(host, ".ngrok-agent.com")
}

// tunnels are programs that publish a local port, with the subcommands that do so if not all do.
var tunnels = [...]struct{ names, verbs argv.Set }{
	{"lt localtunnel tunnelmole tmole frpc pagekite pagekite.py tunnelto pinggy sshuttle tmate", ""},
	{"ngrok", "http tcp tls start tunnel service"},
	{"bore", "local"},
	{"chisel", "client server"},
	{"zrok expose", "share"},
	{"tailscale", "funnel"},
	{"devtunnel upterm", "host"},
	{"code code-insiders loclx untun", "tunnel"},
	{"loophole jprq telebit inlets", "http tcp path client"},
}

func opensTunnel(program string, args []string) bool {
	parse := func() argv.Args {
		return argv.Syntax{Valued: "--config --log --authtoken --url --loglevel --logfile --token --metrics --origincert --protocol"}.Parse(args)
	}
	if program == "cloudflared" {
		a := parse()
		switch a.Operand(0) {
		case "", "tunnel":
			return !a.Has("-h") && (a.Has("--url --hello-world") || a.Operand(1) == "run")
		case "service":
			return a.Operand(1) == "install"
		}
		return a.Operand(0) == "access" && argv.Set("tcp ssh rdp").Has(a.Operand(1))
	}
	for _, t := range tunnels {
		if t.names.Has(program) {
			a := parse()
			asksOnly := slices.ContainsFunc(a.Operands, argv.Set("status reset off help version verify stop").Has) ||
				len(args) > 0 && argv.Set("-h -v").Has(args[len(args)-1])
			return !asksOnly && (t.verbs == "" || t.verbs.Has(a.Operand(0)) || startsUnknown(a.Operand(0)))
		}
	}
	return false
}
