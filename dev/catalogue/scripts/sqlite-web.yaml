sign_in: {start: /login/, steps: [login, press Enter, "wait #table-search"]}
ground: [--sign-in, /login/]

scripts:
  - name: tables
    intent: List the tables of the database
    signs_in: true
    answer: "#sidebar ul.nav"
    shows: $station

  - name: structure
    intent: Show the columns and indexes of a table
    signs_in: true
    inputs: {table: $station}
    start: /{table}/
    answer: "#content"
    shows: $crew
    same: [station]

  - name: rows
    intent: List the rows of a table
    signs_in: true
    inputs: {table: $station}
    start: /{table}/content/
    answer: table.cell-content
    shows: $code
    same: [station]

  - name: query
    intent: Look up rows with an SQL query
    signs_in: true
    inputs: {sql: "select code, hours from $station where fault = '$fault'"}
    start: /query/
    steps: ["fill #sql with {sql}", "click #query-form button[type=submit]"]
    answer: table.cell-content
    shows: $code
    same: [station, fault]

  - name: add-column
    intent: Add a text column to a table
    signs_in: true
    inputs: {table: $station, column: $new}
    start: /{table}/add-column/
    steps: ["fill #id_name with {column}", "select #id_type with TEXT", "click #content form button[type=submit]"]
    answer: .alert-success
    stored: select name from pragma_table_info('$station')
    read_back: /$station/

  - name: drop-column
    intent: Drop a column of a table
    signs_in: true
    inputs: {table: $station, column: $new}
    start: /{table}/drop-column/
    steps: ["select #id_name with {column}", "click #content form button[type=submit]"]
    answer: .alert-success
    stored: select name from pragma_table_info('$station')
    read_back: /$station/
    undoes: add-column

  - name: create-table
    intent: Create a table
    signs_in: true
    inputs: {table: $new}
    steps: ["click #createTableButton", "fill input[name=table_name] with {table}", press Enter]
    answer: "#content h3, #content .nav-tabs"
    stored: select name from sqlite_master where type = 'table'
    read_back: /

  - name: drop-table
    intent: Drop a table
    signs_in: true
    inputs: {table: $new}
    start: /{table}/drop/
    steps: ["click #content form button[type=submit]"]
    answer: .alert-success
    stored: select name from sqlite_master where type = 'table'
    read_back: /
    undoes: create-table
