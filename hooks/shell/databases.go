package shell

import (
	"slices"
	"strings"
	"unicode"

	"sdj/hooks/shell/argv"
)

const databaseClients argv.Set = "psql pgcli mysql mariadb mycli mysqlsh sqlite3 duckdb sqlcmd sqlplus usql clickhouse clickhouse-client " +
	"cockroach cqlsh snowsql trino influx mongo mongosh cypher-shell"

func (c call) checkDatabases() {
	switch {
	case c.program == "dropdb":
		c.reportIf(len(c.args) > 0 && !c.parse("-h -p -U").Has("-V -?"), ruleDropDatabase)
	case c.program == "mysqladmin" || c.program == "mariadb-admin":
		a := argv.Syntax{Valued: "-u -h -P -S", Attached: "-p"}.Parse(c.args)
		c.reportIf(slices.ContainsFunc(a.Operands, func(word string) bool { return strings.EqualFold(word, "drop") }), ruleDropDatabase)
	case databaseClients.Has(c.program):
		a := argv.Syntax{Valued: "-c -e -f -i -q -Q --command --execute --file --query --eval"}.Parse(c.args)
		texts := append(slices.Clone(c.args), c.content("-"))
		for i, text := range texts[:len(c.args)] {
			if strings.HasPrefix(text, "--") && !strings.Contains(text, "\n") { // an option, not an SQL comment
				_, texts[i], _ = strings.Cut(text, "=")
			}
		}
		for _, value := range a.Values("-c -e -f -i -q -Q --file") {
			texts = append(texts, value, c.content(value))
		}
		c.reportIf(slices.ContainsFunc(texts, dropsDatabase), ruleDropDatabase)
	}
}

func dropsDatabase(sql string) bool {
	sql = strings.ToLower(sql)
	if !strings.Contains(sql, "drop") {
		return false
	}
	dynamic := strings.Contains(sql, `\gexec`) || strings.Contains(sql, "execute ") || strings.Contains(sql, "exec(")
	if !dynamic {
		sql = withoutLiterals(sql)
	}
	previous := ""
	for word := range strings.FieldsFuncSeq(sql, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != ',' }) {
		if word == "dropdatabase" || previous == "drop" && argv.Set("database schema keyspace").Has(word) {
			return true
		}
		previous = word
	}
	return false
}

// withoutLiterals blanks the strings and comments of SQL.
func withoutLiterals(sql string) string {
	var out strings.Builder
	for sql != "" {
		switch {
		case sql[0] == '\'':
			_, sql, _ = strings.Cut(sql[1:], "'")
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*") && !strings.HasPrefix(sql, "/*!"): // MySQL runs the latter
			_, sql, _ = strings.Cut(sql, "*/")
		default:
			out.WriteByte(sql[0])
			sql = sql[1:]
			continue
		}
		out.WriteByte(' ')
	}
	return out.String()
}
