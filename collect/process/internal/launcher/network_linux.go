package launcher

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// openNetwork prepares the private network, and opens the sockets that the parent serves in it: the
// resolver's, one listener for each of o.Ports, and last, if it can, the one that sees resets.
// Whatever else it opens is closed by exec.
func (o Order) openNetwork() ([]int, error) {
	if err := raiseLoopback(); err != nil {
		return nil, fmt.Errorf("raising the loopback interface: %w", err)
	}
	if err := routeAllToLoopback(unix.AF_INET); err != nil {
		return nil, fmt.Errorf("adding a route: %w", err)
	}
	_ = routeAllToLoopback(unix.AF_INET6) // A kernel may have no IPv6.
	resolver, err := bound(unix.AF_INET, unix.SOCK_DGRAM, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 53})
	if err != nil {
		return nil, fmt.Errorf("opening the resolver: %w", err)
	}
	sockets := []int{resolver}
	for _, port := range o.Ports {
		listener, err := listen(int(port))
		if err != nil {
			return nil, fmt.Errorf("listening on port %d: %w", port, err)
		}
		sockets = append(sockets, listener)
	}
	if resets, err := watchResets(); err == nil {
		sockets = append(sockets, resets)
	}
	return sockets, nil
}

// pointAtResolver covers the two files that would answer a lookup without our resolver.
func pointAtResolver(scratch string) error {
	hostname, _ := os.Hostname()
	return errors.Join(
		cover("/etc/resolv.conf", "nameserver 127.0.0.1\nsearch .\n", scratch),
		cover("/etc/hosts", "127.0.0.1 localhost "+hostname+"\n::1 localhost\n", scratch),
	)
}

func cover(path, text, scratch string) error {
	source := scratch + "/cover"
	if err := os.WriteFile(source, []byte(text), 0o400); err != nil {
		return err
	}
	defer os.Remove(source) //nolint:errcheck // The scratch folder is removed later.
	// Where the file is missing, resolvers ask 127.0.0.1 by themselves.
	if err := unix.Mount(source, path, "", unix.MS_BIND, ""); err != nil && !errors.Is(err, unix.ENOENT) {
		return fmt.Errorf("covering %s: %w", path, err)
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// routeAllToLoopback is "ip route add local default dev lo". A connection to any address then
// reaches the listener on its port, which can tell the address.
func routeAllToLoopback(family uint8) error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	const loopbackIndex, attributeSize = 1, unix.SizeofRtAttr + 4
	request, err := binary.Append(nil, binary.NativeEndian, struct {
		unix.NlMsghdr
		unix.RtMsg
		unix.RtAttr
		Device uint32
	}{
		unix.NlMsghdr{
			Len:  unix.SizeofNlMsghdr + unix.SizeofRtMsg + attributeSize,
			Type: unix.RTM_NEWROUTE, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE | unix.NLM_F_ACK,
		},
		unix.RtMsg{
			Family: family, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT,
			Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL,
		},
		unix.RtAttr{Len: attributeSize, Type: unix.RTA_OIF}, loopbackIndex,
	})
	if err != nil {
		return err
	}
	if _, err := unix.Write(socket, request); err != nil {
		return err
	}
	reply := make([]byte, 256)
	if _, err := unix.Read(socket, reply); err != nil {
		return err
	}
	if status := int32(binary.NativeEndian.Uint32(reply[unix.SizeofNlMsghdr:])); status != 0 {
		return unix.Errno(-status)
	}
	return nil
}

// listen takes IPv4 as well on an IPv6 socket, as a new network does by default.
func listen(port int) (int, error) {
	socket, err := bound(unix.AF_INET6, unix.SOCK_STREAM, &unix.SockaddrInet6{Port: port})
	if err != nil {
		socket, err = bound(unix.AF_INET, unix.SOCK_STREAM, &unix.SockaddrInet4{Port: port})
	}
	if err != nil {
		return 0, err
	}
	return socket, unix.Listen(socket, unix.SOMAXCONN)
}

func bound(family, kind int, address unix.Sockaddr) (int, error) {
	socket, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	return socket, unix.Bind(socket, address)
}

// watchResets sees the kernel's answer to a connection to a closed port: RST and ACK, with
// sequence number 0. The kernel writes no IP options, so the TCP header is at a fixed place.
func watchResets() (int, error) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.IPPROTO_TCP)
	if err != nil {
		return 0, err
	}
	const sequence, flags, resetAndAck, headers = 24, 33, 0x14, 40
	program := slices.Concat(filter{{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flags}},
		when(resetAndAck, load(sequence), when(0, verdict(headers)), verdict(0)), verdict(0))
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	return socket, unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &header)
}
