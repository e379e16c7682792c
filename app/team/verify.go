package team

import (
	"cmp"
	"context"
	"errors"

	"lookback/app/audit"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// Verify follows the chain of each shared project, on its server and in this workspace's copy, and compares the two.
// With a server out of reach, it follows only the copy and says so. visit is given each sound record's hash.
func (t *Team) Verify(ctx context.Context, visit func(hash string)) (chains []audit.SharedChain, err error) {
	projects, err := catalog.Read(ctx, t.Catalog, (*catalog.Tx).Projects)
	for _, project := range projects {
		if !project.Shared || err != nil {
			continue
		}
		var chain audit.SharedChain
		chain, err = t.verify(ctx, project, visit)
		t.tellOfDamage(ctx, project, err)
		chains = append(chains, chain)
	}
	return chains, err
}

func (t *Team) verify(ctx context.Context, project catalog.Project, visit func(hash string)) (audit.SharedChain, error) {
	chain := audit.SharedChain{Project: project.Name}
	from, err := t.open(ctx, project.Name)
	if err != nil {
		return chain, err
	}
	from, err = t.Read(ctx, from)
	chain.Offline = from.IsOffline()
	if err != nil && !chain.Offline {
		return chain, err
	}
	// The copy is read first, so that the server cannot be behind it.
	copied, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []engines.SharedRecord { return replicaOf(tx, project.Name).records() })
	if err != nil {
		return chain, err
	}
	served := copied
	if sharer, online := from.Engine.(engines.Sharer); online {
		page, err := sharer.ReadShared(ctx, 1)
		if err != nil && !errors.Is(err, engines.ErrNotShared) {
			return chain, errs.New(errs.CodeOf(err), "project %q is shared, and its shared state could not be read: %w", project.Name, err)
		}
		served = page.Records
	}
	sound, problem := follow(project.Name, engines.SharedRecord{}, served)
	for _, record := range sound {
		visit(record.Hash)
		chain.Records = record.Number
		chain.Head = record.Hash
	}
	return chain, cmp.Or(compare(project.Name, copied, served), problem)
}
