package main

import (
	"fmt"
	"os"
	"sync"

	"go.uber.org/zap"
	xterm "golang.org/x/term"

	"assay/internal/term"
)

// console is standard error. On a terminal it keeps a status line below all that is written to it.
type console struct {
	mu     sync.Mutex
	status string
	// log, if set, takes all that is said.
	log *zap.Logger
}

const clearLine = "\r\x1b[K"

func isTerminal() bool { return xterm.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" }

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status == "" {
		return os.Stderr.Write(p)
	}
	_, err := fmt.Fprintf(os.Stderr, "%s%s%s", clearLine, p, c.status)
	return len(p), err
}

func (c *console) say(line string) {
	if c.log != nil {
		c.log.Info(term.Block(line))
		return
	}
	fmt.Fprintln(c, term.Block(line))
}

func (c *console) sayf(format string, args ...any) { c.say(fmt.Sprintf(format, args...)) }

// setStatus replaces the status line; "" removes it. Only a terminal has one.
func (c *console) setStatus(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !isTerminal() || (line == "" && c.status == "") {
		return
	}
	if columns, _, err := xterm.GetSize(int(os.Stderr.Fd())); err == nil && columns > 1 {
		line = fmt.Sprintf("%.*s", columns-1, line)
	}
	c.status = line
	fmt.Fprint(os.Stderr, clearLine, line)
}
