ground: [--kind, none]

scripts:
  - name: databases
    intent: List the databases and their tables
    start: /
    answer: section.content
    shows: $station

  - name: tables
    intent: List the tables of a database
    inputs: {database: $crew}
    start: /{database}
    answer: .db-table
    shows: $station
    same: [crew]

  - name: rows
    intent: List the rows of a table
    inputs: {database: $crew, table: $station}
    start: /{database}/{table}
    answer: table.rows-and-columns
    shows: $code
    same: [station]

  - name: search
    intent: Search the rows of a table for a word
    inputs: {database: $crew, table: $station, word: $instrument}
    start: /{database}/{table}
    steps: ["fill input[type=search] with {word}", press Enter, "wait h3 with {word}"]
    answer: table.rows-and-columns
    shows: $code
    same: [station, instrument]

  - name: filter
    intent: List the rows of a table that have a value in a column
    inputs: {database: $crew, table: $station, column: $field, value: $value}
    start: /{database}/{table}
    steps:
      - select select[name=_filter_column] with {column}
      - fill input[name=_filter_value] with {value}
      - click form.filters input[type=submit]
      - wait h3 with {value}
    answer: table.rows-and-columns
    shows: $code
    same: [station, value]

  - name: row
    intent: Show a row of a table by its key
    inputs: {database: $crew, table: $station, key: $code}
    start: /{database}/{table}
    steps: ["click td.type-pk a with {key}", "wait h1 with {key}"]
    answer: table.rows-and-columns
    shows: $serial
    same: [code]

  - name: sql
    intent: Look up rows of a database with an SQL query
    inputs: {database: $crew, sql: "select code, hours from $station where fault = '$fault'"}
    start: /{database}
    steps:
      - click .CodeMirror
      - press Control+a
      - fill .CodeMirror textarea with {sql}
      - wait .CodeMirror-code with where fault
      - click input[value="Run SQL"]
    answer: table.rows-and-columns
    shows: $code
    same: [station, fault]
