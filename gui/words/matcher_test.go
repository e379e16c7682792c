package words

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMatcher(t *testing.T) {
	m := NewMatcher(map[string]string{
		"%s row":                        "%s linha",
		"%s rows":                       "%s linhas",
		"table %q has %s":               "a tabela %q tem %s",
		"cannot load %s: %w":            "não é possível carregar %s: %w",
		"there is no table %q; load it": "não existe a tabela %q; carregue-a",
		"Kept until %s.":                "Mantido até %s.",
		"%d%% of %q is NULL.":           "Em %[2]q, %[1]d%% é NULL.",
		"use one of: %s":                "use um de: %s",
		"it frees %s":                   "liberta %s",
		"not done yet":                  "",
	})
	for english, portuguese := range map[string]string{
		`table "sales" has 1,234,567 rows`:                  "a tabela \"sales\" tem 1\u00a0234\u00a0567 linhas",
		`table "1,000 rows" has 1 row`:                      `a tabela "1,000 rows" tem 1 linha`,
		`table "a\" has b" has 2 rows`:                      `a tabela "a\" has b" tem 2 linhas`,
		`cannot load a.csv: there is no table "x"; load it`: `não é possível carregar a.csv: não existe a tabela "x"; carregue-a`,
		`cannot load a.csv: permission denied`:              `não é possível carregar a.csv: permission denied`,
		`There is no table "x"; load it`:                    `Não existe a tabela "x"; carregue-a`,
		`Kept until 2026-01-31 14:30 WET.`:                  `Mantido até 31/01/2026 14:30 WET.`,
		`40% of "price" is NULL. 3% of "name" is NULL.`:     `Em "price", 40% é NULL. Em "name", 3% é NULL.`,
		`use one of: "a, 3 rows, b", "2 rows"`:              `use um de: "a, 3 rows, b", "2 rows"`,
		`it frees 1.5 MB`:                                   `liberta 1,5 MB`,
		"table \"a\" has 1 row\nthe server said something":  "a tabela \"a\" tem 1 linha\nthe server said something",
		`not done yet`: `not done yet`,
		``:             ``,
	} {
		assert.Equal(t, portuguese, m.Translate(english))
	}
}

func TestASentenceNamesControlsInsteadOfFlags(t *testing.T) {
	assert.Equal(t, `Column "--skip" looks wrong; use “Encoding”`, Sentence(`column "--skip" looks wrong; use --encoding`))
}

func TestFiguresFollowTheLanguage(t *testing.T) {
	t.Cleanup(func() { Use(English) })
	day := time.Date(2020, 3, 4, 5, 6, 7, 0, time.Local)
	figures := func() []string {
		return []string{Rows(1), Rows(12050), Delta(1200), Size(1_100_000), Time(day), Decimal("-1234567.8901")}
	}

	Use("fr-FR")
	assert.Equal(t, []string{"1 row", "12,050 rows", "+1,200", "1.1 MB", "2020-03-04 05:06:07", "-1,234,567.8901"}, figures())
	Use("pt-PT")
	assert.Equal(t, []string{"1 linha", "12\u00a0050 linhas", "+1\u00a0200", "1,1 MB", "04/03/2020 05:06:07", "-1\u00a0234\u00a0567,8901"}, figures())
	read, ok := ParseDate("04/03/2020")
	assert.True(t, ok)
	assert.Equal(t, time.March, read.Month())
}
