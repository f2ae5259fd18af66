package main

import (
	"time"
)

// quietWait is how long a wait goes unmentioned in a pipe.
const quietWait = 5 * time.Second

// wait shows what is being waited for until the function that it returns is called. A terminal
// gets a line with a clock, and a pipe one line if the wait is long.
func (p *printer) wait(what string) (done func()) {
	p.step(what)
	start, mentioned := time.Now(), false
	stop := every(time.Second, func() {
		waited, step := time.Since(start).Round(time.Second), *p.awaited.Load()
		switch {
		case step == "":
		case p.terminal:
			p.status("%s, Ctrl-C cancels: %s", waited, step)
		case waited >= quietWait && !mentioned:
			p.line("Still at work: %s", step)
			mentioned = true
		}
	})
	return func() {
		stop()
		p.clearStatus()
	}
}

// step says what a wait is for now. "" keeps the clock away from a prompt.
func (p *printer) step(what string) {
	if p.awaited.Store(&what); what != "" {
		p.status("%s", what)
	}
}

// every calls do at an interval, on another goroutine. Stop waits for a call that is under way.
func every(interval time.Duration, do func()) (stop func()) {
	ticks, stopped := time.Tick(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticks:
				do()
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}
