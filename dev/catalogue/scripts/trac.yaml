ground: [--sign-in, /login, --kind, basic]

scripts:
  - name: search
    intent: Search the tickets and the wiki for words
    inputs: {words: $instrument $fault}
    start: /
    steps: ["fill #proj-search with {words}", press Enter]
    answer: "#results"
    shows: $code
    same: [instrument, fault]

  - name: ticket
    intent: Read the description of a ticket
    inputs: {number: $number}
    start: /ticket/{number}
    answer: "#ticket .description .searchable"
    shows: $serial
    same: [code]

  - name: by-component
    intent: List the tickets of a component
    inputs: {component: $station}
    start: /query?component={component}
    answer: table.tickets
    shows: $code
    same: [station]

  - name: by-owner
    intent: List the open tickets that someone owns
    inputs: {owner: $crew}
    start: /query?status=!closed&owner={owner}
    answer: table.tickets
    shows: $code
    same: [crew]

  - name: by-keyword
    intent: List the tickets that have a keyword
    inputs: {keyword: $fault}
    start: /query?keywords=~{keyword}
    answer: table.tickets
    shows: $code
    same: [fault]

  - name: by-milestone
    intent: List the tickets of a milestone, grouped by status
    inputs: {milestone: $instrument}
    start: /query?milestone={milestone}&group=status
    answer: table.tickets
    shows: $code
    same: [instrument]

  - name: by-description
    intent: Find the tickets whose description mentions a text
    inputs: {text: $serial}
    start: /query?description=~{text}
    answer: table.tickets
    shows: $code
    same: [serial]

  - name: milestone
    intent: Read the description of a milestone
    inputs: {milestone: $instrument}
    start: /milestone/{milestone}
    answer: "#content .description"
    shows: $serial
    same: [instrument]

  - name: roadmap
    intent: List the milestones of the roadmap
    start: /roadmap
    answer: .milestones
    shows: $instrument

  - name: active
    intent: List all active tickets
    start: /report/1
    answer: table.tickets
    shows: $code

  - name: timeline
    intent: List the recent changes in the timeline
    start: /timeline
    answer: "#content dl"
    shows: $code

  - name: wiki
    intent: Read a wiki page
    inputs: {page: stations/$station}
    start: /wiki/{page}
    answer: "#wikipage"
    shows: $serial
    same: [station]

  - name: wiki-search
    intent: Search only the wiki for a word
    inputs: {word: $serial}
    start: /search?noquickjump=1&wiki=on&q={word}
    answer: "#results"
    shows: $station
    same: [serial]
