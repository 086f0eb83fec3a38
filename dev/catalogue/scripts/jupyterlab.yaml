# Signing in leads to a small page, since each script then loads the application itself. Without "reset", that would
# open whatever the last visit left open.
sign_in: {start: "/login?next=/api/status", steps: [login, press Enter, "wait-gone input[type=password]"]}
ground: [--sign-in, "/login?next=/api/status"]

scripts:
  - name: folder
    intent: List the files in a folder
    signs_in: true
    inputs: {folder: $station}
    start: /lab?reset
    steps:
      - wait .jp-DirListing-itemText
      - "wait-gone #jupyterlab-splash"
      - doubleclick .jp-DirListing-itemText with {folder}
      - wait .jp-DirListing-itemText with journal.txt
    answer: .jp-DirListing-itemText
    shows: $code
    same: [station]

  - name: file
    intent: Read a text file in a folder
    signs_in: true
    inputs: {folder: $station, file: $code.txt}
    start: /lab?reset
    steps:
      - wait .jp-DirListing-itemText
      - "wait-gone #jupyterlab-splash"
      - doubleclick .jp-DirListing-itemText with {folder}
      - doubleclick .jp-DirListing-itemText with {file}
    answer: .cm-content with job
    shows: $fault
    same: [code]
