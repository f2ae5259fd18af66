package main

import (
	"sync"
	"time"
)

// quietWait is how long a wait goes unmentioned in a pipe.
const quietWait = 5 * time.Second

// wait shows what is being waited for until the function that it returns is called. A terminal
// gets a line with a clock, and a pipe one line if the wait is long.
func (p *printer) wait(what string) (done func()) {
	p.step(what)
	start, stop := time.Now(), make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
			}
			waited, step := time.Since(start).Round(time.Second), *p.awaited.Load()
			switch {
			case step == "":
			case p.terminal:
				p.status("%s, Ctrl-C cancels: %s", waited, step)
			case waited >= quietWait:
				p.line("Still at work: %s", step)
				return
			}
		}
	})
	return func() {
		close(stop)
		ticking.Wait()
		p.clearStatus()
	}
}

// step says what a wait is for now. "" keeps the clock away from a prompt.
func (p *printer) step(what string) {
	if p.awaited.Store(&what); what != "" {
		p.status("%s", what)
	}
}
