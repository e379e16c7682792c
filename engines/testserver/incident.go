package testserver

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// IncidentTables are the tables of an Incident.
var IncidentTables = []string{"catalogue", "order_lines", "products"}

// Incident runs the IncidentStatements.
func (d *Database) Incident(t testing.TB, spoiled bool) { d.Exec(t, IncidentStatements(spoiled)...) }

// IncidentStatements write two good weeks to a Databend database, then a night that multiplies some prices by 100,
// loads a batch twice and deletes a category, and then a good night. Unless spoiled, that night just loads its batch.
func IncidentStatements(spoiled bool) (all []string) {
	run := func(statements ...string) { all = append(all, statements...) }
	run(
		"CREATE TABLE products (sku BIGINT, name VARCHAR, price DECIMAL(12,2), stock INT)",
		"INSERT INTO products SELECT number, concat('product ', number::STRING), 2.5 + number % 37, 40 + number % 23 FROM numbers(400)",
		"CREATE TABLE order_lines (line BIGINT, sku BIGINT, quantity INT)",
		"CREATE TABLE catalogue (item BIGINT, category VARCHAR, title VARCHAR)")
	orders := func(night int) string {
		return fmt.Sprintf("SELECT %d + number, (number * number + %d) %% 400, 1 + number %% 4 FROM numbers(%d)", 100*night, night, 40+night%5)
	}
	catalogue := func(first, count int, categories string) string {
		return fmt.Sprintf("INSERT INTO catalogue SELECT %d + number, get(%s, 1 + number %% length(%[2]s))::STRING, concat('item ', (%[1]d + number)::STRING) FROM numbers(%[3]d)",
			first, categories, count)
	}
	run(catalogue(0, 400, "['Bakery', 'Dairy', 'Drinks', 'Fruit', 'Pantry']"))
	const badNight = 15
	for night := 1; night <= badNight+1; night++ {
		switch {
		case night != badNight:
			run(
				fmt.Sprintf("UPDATE products SET stock = stock + 1 + sku %% 3 WHERE sku %% 4 = %d", night%4),
				"INSERT INTO order_lines "+orders(night),
				catalogue(400+10*night, 4+night%3, "['Dairy', 'Drinks', 'Fruit', 'Pantry']"))
		case spoiled:
			run(
				"UPDATE products SET price = price * 100 WHERE sku < 160",
				"INSERT INTO order_lines "+orders(night)+" UNION ALL "+orders(night),
				"DELETE FROM catalogue WHERE category = 'Bakery'")
		default:
			run("INSERT INTO order_lines " + orders(night))
		}
	}
	return all
}

// RequireNoIncident fails unless the tables are just as they would be had the bad night been a good one.
func (d *Database) RequireNoIncident(t testing.TB) {
	unharmed := New(t, Options{Engine: Databend})
	unharmed.Incident(t, false)
	for _, table := range IncidentTables {
		require.ElementsMatch(t, unharmed.Read(t, table), d.Read(t, table), table)
	}
}
