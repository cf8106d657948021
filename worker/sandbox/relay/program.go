// Package relay listens on the loopback interface of a container that has no network, through the standard
// input and output of a program in it.
//
// The container may have nothing but a shell, and the worker may be built for another system. So the program
// is a static one of under 40 instructions, which knows nothing of sockets: it reads a system call from its input, makes it,
// and writes the result. Which calls to make is decided here.
package relay

import (
	"bytes"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
)

// The program reads each message to the same address. A message is nine little-endian words, and then its data:
//
//	0       the number of the system call
//	1 to 6  its arguments, which may point into the data
//	7       the size of the reply
//	8       the size of the data
//
// The reply begins at word 8, where the program puts the call's result, and goes on with the data as the call left it.
// The program ends with its input.
const (
	codeAddress    = 0x400000
	messageAddress = 0x500000
	word           = 8
	headSize       = 9 * word
	dataAddress    = messageAddress + headSize
	maxData        = 64 << 10
)

var (
	//go:embed amd64.lst
	amd64Listing string
	//go:embed arm64.lst
	arm64Listing string
)

// Arch is a processor that Linux runs on.
type Arch struct {
	machine elf.Machine
	listing string
	// The numbers of its system calls.
	socket, setsockopt, bind, listen, getsockname, accept4, read, sendto, shutdown, close, ppoll, getpid int
}

// ArchOf returns a processor by Go's name for it, or the kernel's.
func ArchOf(name string) (*Arch, error) {
	switch name {
	case "amd64", "x86_64":
		return &Arch{
			machine: elf.EM_X86_64, listing: amd64Listing, socket: 41, setsockopt: 54, bind: 49, listen: 50, getsockname: 51,
			accept4: 288, read: 0, sendto: 44, shutdown: 48, close: 3, ppoll: 271, getpid: 39,
		}, nil
	case "arm64", "aarch64":
		return &Arch{
			machine: elf.EM_AARCH64, listing: arm64Listing, socket: 198, setsockopt: 208, bind: 200, listen: 201, getsockname: 204,
			accept4: 242, read: 63, sendto: 206, shutdown: 210, close: 57, ppoll: 73, getpid: 172,
		}, nil
	}
	return nil, fmt.Errorf("the relay runs on amd64 and arm64, and not on %s", name)
}

// Program returns the executable file.
func (a *Arch) Program() []byte {
	var code []byte
	for line := range strings.Lines(a.listing) {
		digits, _, _ := strings.Cut(line, " ")
		instruction, _ := hex.DecodeString(digits) // a comment has none
		code = append(code, instruction...)
	}
	const headerSize, segmentSize, page = 64, 56, 64 << 10
	segments := []elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: codeAddress, Align: page},
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Vaddr: messageAddress, Memsz: headSize + maxData, Align: page},
		{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)},
	}
	start := headerSize + len(segments)*segmentSize
	segments[0].Filesz, segments[0].Memsz = uint64(start+len(code)), uint64(start+len(code))
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(a.machine), Version: uint32(elf.EV_CURRENT), Entry: uint64(codeAddress + start),
		Ehsize: headerSize, Phoff: headerSize, Phentsize: segmentSize, Phnum: uint16(len(segments)),
	}
	var file bytes.Buffer
	for _, part := range []any{header, segments, code} {
		_ = binary.Write(&file, binary.LittleEndian, part) // all have a fixed size
	}
	return file.Bytes()
}
