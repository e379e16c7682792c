// Package secrets keeps passwords in the operating system's keyring.
package secrets

import "github.com/zalando/go-keyring"

const service = "Lookback"

// OS is the Keychain, the Credential Manager or the Secret Service.
type OS struct{}

// Get reads a password.
func (OS) Get(account string) (string, error) { return keyring.Get(service, account) }

// Set saves a password.
func (OS) Set(account, password string) error { return keyring.Set(service, account, password) }

// Delete forgets a password.
func (OS) Delete(account string) error { return keyring.Delete(service, account) }
