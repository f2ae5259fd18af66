// Package review is how a program admits MCP servers. The terminal workbench and the commands both
// call it, so each rule exists once.
//
// [Open] a database to get a [Workbench]. A server is admitted in five steps:
//
//  1. [Workbench.Add] registers its URL or command.
//  2. [Workbench.Capture] takes a snapshot of its text.
//  3. The reviewer reads, gives verdicts and answers five questions: one at a time with methods such
//     as [Workbench.MarkRead] and [Workbench.Answer], or all at once with [Workbench.ApplyWorksheet].
//  4. [Workbench.Sign] is called for security, and then for the domain owner.
//  5. [Workbench.Export] writes the record, and [Workbench.Check] looks for changes from then on.
//
// Most methods return a [Case]: all that is known of the server after the change. Its Blockers say
// what is left to do before the next sign-off. Editing a signed review voids the sign-off.
//
// Each change is one transaction with an entry in the audit log. An error that matches
// [records.ErrInvalid] means bad input, and one that matches [records.ErrRefused] means that a rule
// forbids the change. Neither stores anything.
package review
