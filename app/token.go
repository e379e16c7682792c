package app

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// secretPrefix lets people and secret scanners recognise a token.
const secretPrefix = "lookback_"

// Token lets a program call the REST API. Its name is the actor in the audit log.
type Token struct {
	Name      string    `json:"name"`
	ReadOnly  bool      `json:"read_only"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// NewToken is a token with its secret, which cannot be had again.
type NewToken struct {
	Token
	Secret string `json:"token"`
}

// TokenList is the tokens in force, by name.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}

func describeToken(record catalog.Token) Token {
	return Token{Name: record.Name, ReadOnly: record.ReadOnly, CreatedAt: record.CreatedAt, CreatedBy: record.CreatedBy}
}

// A secret has 128 random bits, so a fast hash with no salt is enough.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// checkTokenName also keeps a secret that was given by mistake out of messages and the audit log.
func checkTokenName(name string) error {
	if random, prefixed := strings.CutPrefix(name, secretPrefix); prefixed && len(random) >= len(rand.Text()) && random == strings.ToUpper(random) {
		return engines.Errorf(engines.BadInput, "that looks like a token's secret; give the token's name instead")
	}
	return CheckName(name)
}

// CreateToken makes a token, and keeps only the hash of its secret.
func (a *App) CreateToken(ctx context.Context, name string, readOnly bool) (NewToken, error) {
	if err := checkTokenName(name); err != nil {
		return NewToken{}, err
	}
	secret := secretPrefix + rand.Text()
	record := catalog.Token{Name: name, Hash: hashSecret(secret), ReadOnly: readOnly, CreatedAt: a.now(), CreatedBy: callerOf(ctx).Actor}
	detail := engines.Say("token %q, which can read and change", name)
	if readOnly {
		detail = engines.Say("token %q, which can only read", name)
	}
	err := a.catalog.Update(ctx, func(tx *catalog.Tx) error {
		if _, taken := tx.Token(name); taken {
			return engines.Errorf(engines.AlreadyExists, "there is already a token named %q; choose another name, or revoke that one first", name)
		}
		tx.PutToken(record)
		a.auditDone(ctx, tx, ActionCreateToken, catalog.Project{}, "", detail)
		return nil
	})
	if err != nil {
		return NewToken{}, err
	}
	return NewToken{Token: describeToken(record), Secret: secret}, nil
}

// Tokens lists the tokens in force.
func (a *App) Tokens(ctx context.Context) (TokenList, error) {
	records, err := catalog.Read(ctx, a.catalog, (*catalog.Tx).Tokens)
	list := TokenList{Tokens: make([]Token, len(records))}
	for i, record := range records {
		list.Tokens[i] = describeToken(record)
	}
	return list, err
}

// RevokeToken ends a token. Servers that are running refuse it from their next request on.
func (a *App) RevokeToken(ctx context.Context, name string) (revoked Token, err error) {
	if err := checkTokenName(name); err != nil {
		return Token{}, err
	}
	err = a.catalog.Update(ctx, func(tx *catalog.Tx) error {
		record, found := tx.Token(name)
		if !found {
			return engines.Errorf(engines.NotFound, "there is no token named %q; list the tokens to see their names", name)
		}
		revoked = describeToken(record)
		tx.DeleteToken(name)
		a.auditDone(ctx, tx, ActionRevokeToken, catalog.Project{}, "", engines.Say("token %q", name))
		return nil
	})
	return revoked, err
}

// Authenticate finds the token that has a secret.
func (a *App) Authenticate(ctx context.Context, secret string) (token Token, found bool, err error) {
	records, err := catalog.Read(ctx, a.catalog, (*catalog.Tx).Tokens)
	hash := []byte(hashSecret(secret))
	for _, record := range records {
		if err == nil && subtle.ConstantTimeCompare([]byte(record.Hash), hash) == 1 {
			return describeToken(record), true, nil
		}
	}
	return Token{}, false, err
}

// DenyChange refuses a read-only token's call of a changing operation, and audits that if its project exists.
// ref has no name for an operation on a whole project.
func (a *App) DenyChange(ctx context.Context, token Token, operation string, ref TableRef) error {
	denial := engines.Errorf(engines.AccessDenied, "the token %q is read-only, so it cannot call %s; use a token that can make changes", token.Name, operation)
	project, err := a.projectRecord(ctx, ref.Project)
	if err != nil || ref.Name != "" && CheckName(ref.Name) != nil {
		return denial
	}
	return a.operationOn(ctx, ActionDenied, project, ref.Name, "").finish(ctx, denial, nil)
}
