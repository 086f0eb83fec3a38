package testmarket

import (
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// ColumnsHolding searches every column of every table for text, in any letter case and as bytes, and returns those that have it.
func (m *Market) ColumnsHolding(text string) (found []string) {
	m.t.Helper()
	ctx := m.t.Context()
	rows, _ := m.DB.Query(ctx, `
		SELECT table_name, column_name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = 'public' AND table_type = 'BASE TABLE' ORDER BY 1, 2`)
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Table, Name string }])
	require.NoError(m.t, err)
	for _, c := range columns {
		var holds bool
		query := fmt.Sprintf(`SELECT EXISTS (SELECT FROM %s WHERE strpos(lower(%s::text), lower($1)) > 0 OR strpos(%[2]s::text, $2) > 0)`,
			pgx.Identifier{c.Table}.Sanitize(), pgx.Identifier{c.Name}.Sanitize())
		require.NoError(m.t, m.DB.QueryRow(ctx, query, pgx.QueryExecModeExec, text, fmt.Sprintf("%x", text)).Scan(&holds))
		if holds {
			found = append(found, c.Table+"."+c.Name)
		}
	}
	return found
}
