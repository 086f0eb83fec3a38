ground: [--kind, none]

scripts:
  - name: repositories
    intent: List the repositories
    start: /
    answer: table.bigtable
    shows: $station

  - name: log
    intent: List the latest changesets of a repository
    inputs: {repository: $station}
    start: /{repository}/shortlog
    answer: table.bigtable
    shows: $code
    same: [station]

  - name: search
    intent: Search the changesets of a repository for a word
    inputs: {repository: $station, word: $instrument}
    start: /{repository}/shortlog
    steps: ["fill #search1 with {word}", press Enter, "wait h3 with {word}"]
    answer: table.bigtable
    shows: $code
    same: [station, instrument]

  - name: changeset
    intent: Show the changes of a revision
    inputs: {repository: $station, revision: $code}
    start: /{repository}/rev/{revision}
    answer: .diffblocks
    # The journal's diff has earlier serials as its context, so the added file tells the revision.
    shows: $instrument/$code.txt
    same: [code]

  - name: tags
    intent: List the tags of a repository
    inputs: {repository: $station}
    start: /{repository}/tags
    answer: table.bigtable
    shows: $code
    same: [station]

  - name: bookmarks
    intent: List the bookmarks of a repository
    inputs: {repository: $station}
    start: /{repository}/bookmarks
    answer: table.bigtable
    shows: $serial
    same: [station]

  - name: branches
    intent: List the branches of a repository
    inputs: {repository: $station}
    start: /{repository}/branches
    answer: table.bigtable
    shows: $fault

  - name: folder
    intent: List the files in a folder of a repository
    inputs: {repository: $station, folder: $instrument}
    start: /{repository}/file/tip/{folder}
    answer: table.bigtable
    shows: $code
    same: [station, instrument]

  - name: file
    intent: Read a file of a repository
    inputs: {repository: $station, path: $instrument/$code.txt}
    start: /{repository}/file/tip/{path}
    answer: pre.sourcelines
    shows: $serial
    same: [code]

  - name: file-history
    intent: List the changesets that changed a file
    inputs: {repository: $station, path: $instrument/journal.txt}
    start: /{repository}/log/tip/{path}
    answer: table.bigtable
    shows: $code
    same: [station, instrument]

  - name: annotate
    intent: Show which revision last changed each line of a file
    inputs: {repository: $station, path: $instrument/journal.txt}
    start: /{repository}/annotate/tip/{path}
    answer: table.bigtable
    shows: $serial
    same: [station, instrument]

  - name: file-diff
    intent: Show what a revision changed in one file
    inputs: {repository: $station, revision: $code, path: $instrument/$code.txt}
    start: /{repository}/diff/{revision}/{path}
    answer: .diffblocks
    shows: $serial
    same: [code]
