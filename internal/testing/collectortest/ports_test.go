package collectortest

import (
	"net"
	"net/netip"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSystemGivesNobodyElseAFreeAddress(t *testing.T) {
	free := map[string]bool{}
	for range 200 {
		free[Address(t)] = true
	}
	require.Len(t, free, 200)
	for range 3000 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, listener.Close())
		require.False(t, free[listener.Addr().String()], listener.Addr())
	}
}

func TestAnAddressThatIsClaimedOrInUseIsPassedOver(t *testing.T) {
	address := Address(t)
	offset := int(netip.MustParseAddrPort(address).Port()) - firstPort
	runtime.GC() // would close a socket that nothing holds

	next, err := freeAddressFrom(offset)
	require.NoError(t, err)
	assert.NotEqual(t, address, next, "claimed")

	listener, err := net.Listen("tcp", address)
	require.NoError(t, err, "a claim leaves the port free for its server")
	defer listener.Close()
	socket, _ := claims.LoadAndDelete(address)
	require.NoError(t, socket.(net.PacketConn).Close())
	next, err = freeAddressFrom(offset)
	require.NoError(t, err)
	assert.NotEqual(t, address, next, "in use")
}
