// Package limits is the catalogue's limits as typed fields, so that a misspelt
// one does not compile. Get them from Catalogue.Bounds, or Registry.Limits.
package limits
