package confine

import (
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"mcpadmit/collect/process/internal/egress"
)

// maxSockets is the most that Linux passes in one message.
const maxSockets = 253

// receiveFiles reads the one byte with which the launcher passes its sockets.
func receiveFiles(line *os.File) ([]*os.File, error) {
	control := make([]byte, unix.CmsgSpace(4*maxSockets))
	read, size, _, _, err := unix.Recvmsg(int(line.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err == nil && read == 0 {
		err = io.EOF
	}
	if err != nil || size == 0 {
		return nil, err
	}
	_, rights, _, err := unix.ParseOneSocketControlMessage(control[:size])
	if err != nil {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&unix.SocketControlMessage{
		Header: unix.Cmsghdr{Level: unix.SOL_SOCKET, Type: unix.SCM_RIGHTS}, Data: rights,
	})
	var files []*os.File
	for _, descriptor := range descriptors {
		files = append(files, os.NewFile(uintptr(descriptor), "sandbox socket"))
	}
	return files, err
}

// asSockets copies the launcher's files: the resolver's, a listener for each port, and perhaps one more.
func asSockets(files []*os.File, ports int) (sockets egress.Sockets, err error) {
	if sockets.Resolver, err = net.FilePacketConn(files[0]); err != nil {
		return sockets, err
	}
	for _, file := range files[1 : 1+ports] {
		listener, err := net.FileListener(file)
		if err != nil {
			return sockets, err
		}
		sockets.Listeners = append(sockets.Listeners, listener)
	}
	if len(files) > 1+ports {
		sockets.Resets, err = net.FileConn(files[1+ports])
	}
	return sockets, err
}
