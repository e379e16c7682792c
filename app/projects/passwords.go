package projects

import (
	"os"

	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
)

// passwords gives those of a request, and the project's for any that it leaves out.
func (s *Service) passwords(project catalog.Project, request Request) (passwords engines.Passwords, err error) {
	kept := s.Workspace.Links.Passwords
	if request.Password == nil {
		passwords, err = kept.Find(project)
	} else {
		passwords.Server = *request.Password
		passwords.Catalog, _ = kept.Known(source.CatalogLogin(project))
	}
	if request.CatalogPassword != nil {
		passwords.Catalog = *request.CatalogPassword
	}
	return passwords, err
}

// keepPasswords puts a request's passwords where they belong, and says so of any that was not saved.
func (s *Service) keepPasswords(project *catalog.Project, request Request) (notes []say.Sentence) {
	if request.Password == nil && project.Password == "" && os.Getenv(source.PasswordVariable(project.Name)) != "" {
		project.Password = catalog.PasswordAsked
	}
	if project.Connection.Catalog == "" && project.CatalogPassword != "" {
		request.CatalogPassword = new("")
	}
	if request.Password == nil && request.CatalogPassword == nil {
		return nil
	}
	project.Edits++
	save := func(login source.Login, password *string) catalog.PasswordSource {
		kept := s.Workspace.Links.Passwords.Save(login, password)
		if password != nil && kept == catalog.PasswordAsked {
			notes = append(notes, say.Text("This computer has no keyring that Lookback can use, so the password was not saved. Give it again next time, or set %s.", login.Variable))
		}
		return kept
	}
	project.Password = save(source.ServerLogin(*project), request.Password)
	project.CatalogPassword = save(source.CatalogLogin(*project), request.CatalogPassword)
	return notes
}
