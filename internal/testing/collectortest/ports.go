package collectortest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Ports come from below the range in which systems pick one for a connection or for port 0. One
// from that range could be taken between the moment it is chosen and the moment a server listens.
const (
	firstPort = 10_000
	portCount = 6_000
)

// claims holds, until the process ends, a UDP socket for each port that was handed out. That leaves
// the TCP port free, and keeps every other call from choosing it, in any process.
var claims sync.Map

// FreeAddress returns a loopback host:port that stays free until the caller's server listens on it.
func FreeAddress() (string, error) { return freeAddressFrom(rand.IntN(portCount)) }

func freeAddressFrom(offset int) (string, error) {
	var err error
	for i := range portCount {
		address := fmt.Sprint("127.0.0.1:", firstPort+(offset+i)%portCount)
		if err = claim(address); err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("none of the %d ports from %d is free: %w", portCount, firstPort, err)
}

func claim(address string) error {
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	claims.Store(address, socket)
	return listener.Close()
}
