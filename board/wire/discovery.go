package wire

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/registry"
)

// datagramBytes is well over the longest question, so one that fills it is none.
const datagramBytes = 256

// ServeDiscovery tells boards that ask on conn about the host, whose routes are
// on the TCP port given. It closes conn when ctx ends.
func (s *Server) ServeDiscovery(ctx context.Context, conn *net.UDPConn, port int) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	datagram := make([]byte, datagramBytes)
	for {
		n, sender, err := conn.ReadFromUDP(datagram)
		if err != nil {
			if ctx.Err() != nil {
				return nil //nolint:nilerr // closing conn is how it is stopped
			}
			return err
		}
		question := string(datagram[:n])
		_, arguments, _ := strings.Cut(question, " ")
		deviceID, _, _ := strings.Cut(arguments, " ")
		if !strings.HasPrefix(question, "VIBE_DISCOVER_") || !s.allow("discover", s.challenger(sender.IP.String(), deviceID), s.limits.StrangerRequestsPerMinute) {
			continue
		}
		if answer := s.discover(question, port, sourceAddress(conn, sender)); answer != nil {
			_, _ = conn.WriteToUDP(answer, sender) // a board asks twice
		}
	}
}

// discover returns the answer to a datagram, or nil for silence.
func (s *Server) discover(question string, port int, ip string) []byte {
	roster := s.config.Roster
	switch words := strings.Split(strings.TrimSpace(question), " "); {
	case len(words) == 1 && words[0] == "VIBE_DISCOVER_V3":
		return registry.MustEncode(object{
			"type": "VIBE_BRIDGE_V3", "version": 3, "port": port, "bridgeId": roster.BridgeID(), "name": s.config.Name, "pairingOpen": roster.Window().Open,
		})
	case len(words) == 1 && words[0] == "VIBE_DISCOVER_V1":
		return fmt.Appendf(nil, "VIBE_BRIDGE_V1 %d %s", port, roster.BridgeID())
	case len(words) == 3 && words[0] == "VIBE_DISCOVER_PAIRED_V2" && validIdentity(words[1], words[2]) && ip != "":
		const answer = "VIBE_BRIDGE_PAIRED_V2"
		if mac, paired := roster.Sign(words[1], answer, words[1], words[2], strconv.Itoa(port), roster.BridgeID(), ip); paired {
			return fmt.Appendf(nil, "%s %d %s %s %s", answer, port, roster.BridgeID(), ip, mac)
		}
	}
	return nil
}

// sourceAddress is where a reply to sender will come from, or "" if it cannot
// be sent. Connecting a UDP socket picks the route, and sends nothing.
func sourceAddress(conn *net.UDPConn, sender *net.UDPAddr) string {
	local := conn.LocalAddr().(*net.UDPAddr)
	if local.IP.IsUnspecified() {
		routed, err := net.DialUDP("udp4", nil, sender)
		if err != nil {
			return ""
		}
		defer routed.Close()
		local = routed.LocalAddr().(*net.UDPAddr)
	}
	return local.IP.String()
}
