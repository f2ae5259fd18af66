// Package export turns records into what people and enforcement points read: the owner's
// summary, a report, and the configuration of each supported gateway and client.
//
// It is pure. The same input gives the same bytes.
package export
