package catalog

import "time"

// Token lets a program call the REST API. The secret itself is stored nowhere.
type Token struct {
	Name string `json:"name"`
	// Hash is the SHA-256 of the secret, in hex.
	Hash      string    `json:"hash"`
	ReadOnly  bool      `json:"read_only,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Tokens lists the tokens by name.
func (tx *Tx) Tokens() []Token { return list[Token](tx, tokenBucket) }

// Token finds a token.
func (tx *Tx) Token(name string) (Token, bool) { return get[Token](tx, tokenBucket, key(name)) }

// PutToken adds or replaces a token.
func (tx *Tx) PutToken(token Token) { put(tx, tokenBucket, key(token.Name), token) }

// DeleteToken removes a token.
func (tx *Tx) DeleteToken(name string) { remove(tx, tokenBucket, key(name)) }
