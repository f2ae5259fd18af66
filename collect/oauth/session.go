package oauth

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"mcpadmit/records"
)

// session is what is kept between runs. It never holds the secret of a pre-registered client.
type session struct {
	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitzero"`
	RenewAt      time.Time `json:"renewAt,omitzero"`
	Scopes       []string  `json:"scopes"`
	// A refresh goes where the token came from, whatever the server says by then.
	Issuer issuer `json:"issuer"`
	Client client `json:"client"`
}

func (s session) usable() bool {
	return s.AccessToken != "" && (s.RenewAt.IsZero() || time.Now().Before(s.RenewAt))
}

// with is the session after a reply of the token endpoint.
func (s session) with(token *oauth2.Token) session {
	s.AccessToken, s.RefreshToken, s.RenewAt = token.AccessToken, token.RefreshToken, token.Expiry
	if !token.Expiry.IsZero() {
		s.RenewAt = token.Expiry.Add(-min(time.Minute, time.Until(token.Expiry)/10))
	}
	// A reply that names no scope granted what was asked for (RFC 6749, 5.1).
	if granted, _ := token.Extra("scope").(string); granted != "" {
		s.Scopes = splitScopes(granted)
	}
	return s
}

func splitScopes(scopes string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(scopes)))
}

// key differs wherever the authority could: by server, endpoint, context, client and scopes.
func (s *Source) key(endpoint *url.URL) string {
	identity := slices.Concat([]string{s.name, endpoint.String(), s.label, string(s.settings.Grant), s.settings.ClientID}, s.settings.Scopes)
	if s.settings.Resource+s.settings.Issuer != "" {
		identity = append(identity, "resource "+s.settings.Resource, "issuer "+s.settings.Issuer)
	}
	return s.name + "/" + s.label + "/" + string(records.HashValue(identity)[:32])
}

// load takes a damaged entry for none, because logging in again repairs it.
func (s *Source) load(endpoint *url.URL) session {
	var kept session
	if records.Decode([]byte(s.opts.Tokens.Load(s.key(endpoint))), &kept) != nil {
		return session{}
	}
	return kept
}

func (s *Source) save(endpoint *url.URL, kept session) {
	if encoded, err := records.EncodeLine(kept); err == nil {
		s.opts.Tokens.Save(s.key(endpoint), strings.TrimSpace(string(encoded)))
	}
}
