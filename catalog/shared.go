package catalog

// The copy of a team's state is filed by paths that start with the project's name, and goes with the project.
// What is in it is for package team to say.

// Shared finds the value at a path.
func Shared[T any](tx *Tx, path ...string) (T, bool) { return get[T](tx, sharedBucket, key(path...)) }

// SharedUnder lists the values whose paths start with one, in the order of their paths.
func SharedUnder[T any](tx *Tx, path ...string) []T { return list[T](tx, sharedBucket, path...) }

// PutShared adds or replaces the value at a path.
func (tx *Tx) PutShared(value any, path ...string) { put(tx, sharedBucket, key(path...), value) }

// DeleteShared removes the values whose paths start with one.
func (tx *Tx) DeleteShared(path ...string) { removeAll(tx, sharedBucket, path...) }

// NextShared gives a part of a path that sorts after every earlier one.
func (tx *Tx) NextShared() string { return ordinal(tx.next(sharedBucket)) }

// Marshal writes a value as the catalog does, so that its sentences can still be translated.
func Marshal(value any) ([]byte, error) { return marshal(value) }

// Unmarshal reads what Marshal wrote.
func Unmarshal(data []byte, value any) error { return unmarshal(data, value) }
