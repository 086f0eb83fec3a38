sign_in: {start: /login, steps: [login, press Enter, "wait-gone #u"]}
ground: [--sign-in, /login]

scripts:
  - name: search-tickets
    intent: Search the tickets for a word
    inputs: {word: $fault}
    start: /tktsrch
    steps: ["fill input[name=s] with {word}", press Enter]
    answer: .searchResult
    shows: $code
    same: [fault]

  - name: search-check-ins
    intent: Search the comments of check-ins for a word
    inputs: {word: $instrument}
    start: /search?y=c&s={word}
    answer: .searchResult
    shows: $code
    same: [instrument]

  - name: search-wiki
    intent: Search the wiki for a word
    inputs: {word: $serial}
    start: /wikisrch
    steps: ["fill input[name=s] with {word}", press Enter]
    answer: .searchResult
    shows: $station
    same: [serial]

  - name: ticket
    intent: Find a ticket by a word of its title and read it
    inputs: {word: $code}
    start: /tktsrch
    steps: ["fill input[name=s] with {word}", press Enter, click .searchResult a, wait-gone .searchResult]
    answer: .content
    shows: $serial
    same: [code]

  - name: tickets
    intent: List all tickets
    start: /rptview?rn=1
    answer: table.report.sortable
    shows: $code

  - name: by-user
    intent: List the check-ins of a user
    inputs: {user: $crew}
    start: /timeline?y=ci&u={user}
    answer: table.timelineTable
    shows: $code
    same: [crew]

  - name: by-tag
    intent: List the check-ins that have a tag
    inputs: {tag: $fault}
    start: /timeline?t={tag}
    answer: table.timelineTable
    shows: $code
    same: [fault]

  - name: check-in
    intent: Show who made a check-in
    inputs: {name: $code}
    start: /info/{name}
    answer: table.label-value
    shows: $crew
    same: [code]

  - name: tags
    intent: List the tags
    start: /taglist
    answer: table.sortable
    shows: $code

  - name: folder
    intent: List the files in a folder
    inputs: {folder: $station}
    start: /dir?ci=tip&name={folder}
    answer: ul.browser
    shows: $code
    same: [station]

  - name: file
    intent: Read a file
    inputs: {path: $station/$code.txt}
    start: /file?ci=tip&name={path}
    answer: .content pre
    shows: $serial
    same: [code]

  - name: file-history
    intent: List the changes to a file
    inputs: {path: $station/$code.txt}
    start: /finfo?name={path}
    answer: table.timelineTable
    shows: $crew
    same: [code]

  - name: wiki-pages
    intent: List the wiki pages
    start: /wcontent
    answer: table.sortable
    shows: $station

  - name: wiki
    intent: Read a wiki page
    inputs: {page: $station}
    start: /wiki?name={page}
    answer: .content .markdown
    shows: $serial
    same: [station]

  - name: new-ticket
    intent: Create a ticket
    signs_in: true
    inputs: {title: Mast check $new, text: Bring a ladder for the $instrument.}
    start: /tktnew
    steps:
      - fill input[name=title] with {title}
      - fill textarea[name=icomment] with {text}
      - click input[name=preview]
      - click input[name=submit]
      - wait-gone textarea[name=icomment]
    answer: .content
    stored: select title from ticket join ticketchng using (tkt_id) where icomment like 'Bring a ladder for the $instrument.%'
    read_back: /rptview?rn=1

  - name: append-wiki
    intent: Add a remark to a wiki page
    signs_in: true
    inputs: {page: $station, text: Spare part sent as $new}
    start: /wikiappend?name={page}
    steps: ["fill textarea[name=r] with {text}", "click input[name=submit]"]
    answer: .content .markdown
    stored: select cast(content(uuid) as text) from tag join tagxref using (tagid) join blob using (rid) where tagname = 'wiki-$station' order by mtime desc limit 1
    read_back: /wiki?name=$station

  - name: new-thread
    intent: Post a new thread in the forum
    signs_in: true
    inputs: {title: Rota $new, text: "Who can see to the $instrument?"}
    start: /forumnew
    steps:
      - fill input[name=title] with {title}
      - fill textarea[name=content] with {text}
      - click input[name=preview]
      - click input[name=submit]
      - wait-gone textarea[name=content]
    answer: .content
    stored: select comment from event join blob on rid = objid where type = 'f' and cast(content(uuid) as text) like '%see to the $instrument?%'
    read_back: /forum
